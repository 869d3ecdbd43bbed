"""Bounds what DuckDB holds while a night writes the warehouse or its report, whatever their size."""

import duckdb

from pipelines.warehouse.appending import ROW_GROUP
from pipelines.workspace.queries import sql

# DuckDB keeps every block that it has read or written until it reaches its limit, and spills to disk beyond it.
MOST_BYTES = 500_000_000
# It cannot spill an index. We make none, but a user may.
BYTES_OF_AN_INDEXED_ROW = 150
# Each thread needs a share of the limit.
MOST_THREADS = 4


def bound_memory(warehouse: duckdb.DuckDBPyConnection, rows: int = 0, row_bytes: int = 0) -> None:
    """So many rows of that mean size may be written. A thread that compresses a row group cannot spill its texts."""
    ((threads, indexes, indexed_rows),) = warehouse.execute(sql("publish/memory_needs")).fetchall()
    threads = min(threads, MOST_THREADS)
    limit = MOST_BYTES + BYTES_OF_AN_INDEXED_ROW * (indexed_rows + indexes * rows)
    limit += threads * min(rows, ROW_GROUP) * row_bytes
    warehouse.execute("SET threads = ?", [threads]).execute("SET memory_limit = ?", [f"{limit}B"])
