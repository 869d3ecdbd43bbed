"""Some rows of a bucket of the catalogue: the work of one item."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from model.ragged import owners_of, starts_of
from pipelines.shards.folder import Part, ShardFolder


class RowSlice(NamedTuple):
    bucket: int
    pieces: list[tuple[str, np.ndarray]]  # a part's name, and rows of it

    @property
    def rows(self) -> int:
        return sum(len(rows) for _, rows in self.pieces)

    def read(self, catalogue: ShardFolder, columns: list[str]) -> pa.Table:
        return pa.concat_tables(catalogue.read(name, columns).take(rows) for name, rows in self.pieces)


def row_slices(parts: Sequence[Part], rows: np.ndarray) -> Iterator[RowSlice]:
    """`rows` rise, and count through the parts. A night's few rows of many parts become one item, not many."""
    sizes = np.array([part.rows for part in parts])
    owners, starts = owners_of(sizes)[rows], starts_of(sizes)
    for chosen in np.array_split(np.arange(len(rows)), -(-len(rows) // sizes.max())) if len(rows) else ():
        numbers = np.unique(owners[chosen])
        pieces = [(parts[n].name, (rows[chosen][owners[chosen] == n] - starts[n]).astype(np.int32)) for n in numbers]
        yield RowSlice(parts[0].bucket, pieces)
