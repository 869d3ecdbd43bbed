"""Reads Parquet files."""

from collections.abc import Iterator

import pyarrow.parquet as pq

from pipelines.sources.rows import BATCH_ROWS, Rows, Source
from pipelines.sources.typed import rows_of

# What pandas calls the row labels that it adds, which would make equal rows differ.
PANDAS_INDEX = "__index_level_"
# Without a buffer, Arrow reads a whole row group at once.
BUFFER_BYTES = 2**20


def read_parquet(source: Source) -> Iterator[Rows]:
    with source.open_bytes() as stored:
        file = pq.ParquetFile(stored, pre_buffer=False, buffer_size=BUFFER_BYTES)
        # Columns are chosen by place, since names may repeat.
        names = {place: name for place, name in enumerate(file.schema_arrow.names) if not name.startswith(PANDAS_INDEX)}
        batches = file.iter_batches(BATCH_ROWS, use_threads=False)
        yield from rows_of(list(names.values()), (batch.select(list(names)) for batch in batches))
