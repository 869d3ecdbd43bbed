"""Some rows of a bucket of the catalogue: the work of one item."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pipelines.shards.folder import Part

# Some parts, and the rows of each.
Pieces = list[tuple[Part, np.ndarray]]


def pieces_of(parts: Sequence[Part], rows: np.ndarray) -> Pieces:
    """`rows` are distinct and in rising order, and are numbered through all the parts."""
    ends = np.cumsum([part.rows for part in parts], dtype=int)
    pieces = zip(parts, np.split(rows, np.searchsorted(rows, ends)), ends, strict=False)
    return [(part, own - end + part.rows) for part, own, end in pieces if len(own)]


class RowSlice(NamedTuple):
    """It takes a bit a row, since a first ranking plans the items of the whole catalogue at once."""

    masks: list[tuple[Part, np.ndarray]]
    rows: int

    @property
    def pieces(self) -> Pieces:
        return [(part, np.flatnonzero(np.unpackbits(mask))) for part, mask in self.masks]


def row_slices(parts: Sequence[Part], rows: np.ndarray) -> Iterator[RowSlice]:
    """Packs rows into as few slices as possible, none larger than the largest part."""
    for own in np.array_split(rows, math.ceil(len(rows) / max(part.rows for part in parts))) if len(rows) else ():
        yield RowSlice([(part, np.packbits(np.bincount(some))) for part, some in pieces_of(parts, own)], len(own))
