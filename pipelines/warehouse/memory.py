"""Bounds what DuckDB holds while a night writes the warehouse or its report, whatever their size."""

import duckdb

from pipelines.workspace.queries import sql

# DuckDB keeps every block that it has read or written until it reaches its limit, and spills to disk beyond it.
MOST_BYTES = 500_000_000
# It cannot spill an index. We make none, but a user may.
BYTES_OF_AN_INDEXED_ROW = 150
# Each thread needs a share of the limit.
MOST_THREADS = 4


def bound_memory(warehouse: duckdb.DuckDBPyConnection, new_rows: int = 0) -> duckdb.DuckDBPyConnection:
    """`new_rows` may be added to each index."""
    ((threads, indexes, indexed_rows),) = warehouse.execute(sql("publish/memory_needs")).fetchall()
    limit = MOST_BYTES + BYTES_OF_AN_INDEXED_ROW * (indexed_rows + indexes * new_rows)
    warehouse.execute("SET threads = ?", [min(threads, MOST_THREADS)])
    warehouse.execute("SET memory_limit = ?", [f"{limit}B"])
    return warehouse
