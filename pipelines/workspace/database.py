"""Every DuckDB connection is opened here."""

from pathlib import Path

import duckdb

# For ingest, deliver and changes to the warehouse, which spill to disk beyond it.
MEMORY_LIMIT = "1500MB"


def connect(
    path: Path | str = ":memory:", read_only: bool = False, **config: str | bool | int
) -> duckdb.DuckDBPyConnection:
    return _quiet(duckdb.connect(path, read_only, {"autoinstall_known_extensions": False, **config}))


def spilling(connection: duckdb.DuckDBPyConnection, folder: Path) -> duckdb.DuckDBPyConnection:
    return connection.execute("SET memory_limit = ?", [MEMORY_LIMIT]).execute("SET temp_directory = ?", [str(folder)])


def cursor_of(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    """Returns a second connection to the same database, for another thread. It has its own temporary tables."""
    return _quiet(connection.cursor())


def _quiet(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    # The bar would be drawn on stdout, among the results.
    return connection.execute("SET enable_progress_bar = false")
