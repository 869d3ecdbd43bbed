-- How many threads DuckDB uses, how many indexes there are, and how many rows those have together.
SELECT current_setting('threads'), coalesce(sum(index_count), 0), coalesce(sum(index_count * estimated_size), 0) FROM duckdb_tables();
