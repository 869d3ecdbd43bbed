"""Every DuckDB connection is opened here."""

from pathlib import Path

import duckdb

# For ingest and publish, which spill to disk beyond it.
MEMORY_LIMIT = "1500MB"


def connect(
    path: Path | str = ":memory:", read_only: bool = False, **config: str | bool | int
) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(path, read_only, {"autoinstall_known_extensions": False, **config})
    # It would be drawn on stdout, among the results.
    return connection.execute("SET enable_progress_bar = false")
