"""Parquet, with every column as text, so that values take one path whatever their file."""

import json
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipelines.sources.rows import BATCH_ROWS, Rows, open_bytes

# What pandas calls the row labels that it adds, which would make equal rows differ.
PANDAS_INDEX = "__index_level_"


def read_parquet(path: Path) -> Iterator[Rows]:
    with open_bytes(path) as stored:
        file = pq.ParquetFile(stored)
        names = [name for name in file.schema_arrow.names if not name.startswith(PANDAS_INDEX)]
        yield Rows(pa.table({name: pa.array([], pa.string()) for name in names}), [], [])
        done = 0
        for batch in file.iter_batches(BATCH_ROWS, columns=names):
            columns = pa.Table.from_arrays([_text(column) for column in batch.columns], batch.schema.names)
            yield Rows(columns, list(range(done + 1, done + 1 + len(batch))), [None] * len(batch))
            done += len(batch)


def _text(column: pa.Array) -> pa.Array:
    if pa.types.is_floating(column.type):
        # pandas stores whole numbers as floats when one is missing, and Arrow would print 1.2e+11.
        values = pc.if_else(pc.is_nan(column), None, column).to_pylist()
        return pa.array([None if v is None else repr(v).removesuffix(".0") for v in values], pa.string())
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp(column.type.unit))  # The same instant, in UTC.
    if isinstance(column.type, pa.UuidType):
        return pa.array([value and str(value) for value in column.to_pylist()], pa.string())
    try:
        return column.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        values = column.to_pylist()
        return pa.array([None if v is None else json.dumps(v, default=str) for v in values], pa.string())
