"""The workspace's local files, its locks and DuckDB connections."""
