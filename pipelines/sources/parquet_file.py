"""Reads Parquet files."""

from collections.abc import Iterator

import pyarrow.parquet as pq

from pipelines.sources.rows import BATCH_ROWS, Rows, Source
from pipelines.sources.typed import rows_of

# What pandas calls the row labels that it adds, which would make equal rows differ.
PANDAS_INDEX = "__index_level_"


def read_parquet(source: Source) -> Iterator[Rows]:
    with source.open_bytes() as stored:
        file = pq.ParquetFile(stored)
        # Columns are chosen by place, since names may repeat.
        names = {place: name for place, name in enumerate(file.schema_arrow.names) if not name.startswith(PANDAS_INDEX)}
        yield from rows_of(list(names.values()), (batch.select(list(names)) for batch in file.iter_batches(BATCH_ROWS)))
