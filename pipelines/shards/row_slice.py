"""Some rows of a bucket of the catalogue: the work of one item."""

import math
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
    """Packs rows into as few slices as possible, none larger than the largest part.

    `rows` are in rising order, and are numbered through all the parts.
    """
    if not len(rows):
        return
    sizes = np.array([part.rows for part in parts])
    starts = starts_of(sizes)
    part_of_row = owners_of(sizes)
    for chosen in np.array_split(rows, math.ceil(len(rows) / sizes.max())):
        owners = part_of_row[chosen]
        pieces = [(parts[n].name, (chosen[owners == n] - starts[n]).astype(np.int32)) for n in np.unique(owners)]
        yield RowSlice(parts[0].bucket, pieces)
