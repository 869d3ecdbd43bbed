"""Adds rows to a large table, a row group at a time."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from pipelines.workspace.database import cursor_of

# DuckDB's. Inserts of another size leave short row groups between full ones, which it then writes a second time.
ROW_GROUP = 122_880


@contextmanager
def appending(warehouse: duckdb.DuckDBPyConnection, name: str) -> Iterator[Callable[[pa.Table], None]]:
    """Yields a function that takes rows. A thread writes them while the caller reads more, until the block ends."""
    waiting: list[pa.Table] = []
    writing: list[Future[None]] = []

    def insert(rows: pa.Table) -> None:
        cursor.register("appended", rows).execute(f'INSERT INTO "{name}" BY NAME FROM appended')
        cursor.unregister("appended")

    def append(rows: pa.Table) -> None:
        waiting.append(rows)
        while sum(map(len, waiting)) >= ROW_GROUP:
            if writing:
                writing.pop().result()
            every = pa.concat_tables(waiting)
            # DuckDB would share several chunks out among its threads, and each would begin a row group.
            writing.append(thread.submit(insert, every[:ROW_GROUP].combine_chunks()))
            waiting[:] = [every[ROW_GROUP:]]

    with cursor_of(warehouse) as cursor, ThreadPoolExecutor(1) as thread:
        yield append
        if writing:
            writing.pop().result()
        if waiting:
            insert(pa.concat_tables(waiting))
