"""Some rows of a bucket of the catalogue: the work of one item."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pipelines.shards.folder import Part


class RowSlice(NamedTuple):
    """It takes a bit a row, since a first ranking plans the items of the whole catalogue at once."""

    masks: list[tuple[Part, np.ndarray]]
    rows: int

    @classmethod
    def of(cls, parts: Sequence[Part], rows: np.ndarray) -> "RowSlice":
        """`rows` are distinct and in rising order, and are numbered through all the parts."""
        ends = np.cumsum([part.rows for part in parts], dtype=int)
        pieces = zip(parts, np.split(rows, np.searchsorted(rows, ends)), ends, strict=False)
        masks = [(part, np.packbits(np.bincount(own - end + part.rows))) for part, own, end in pieces if len(own)]
        return cls(masks, len(rows))

    @property
    def pieces(self) -> list[tuple[Part, np.ndarray]]:
        """Each part, and the rows of it."""
        return [(part, np.flatnonzero(np.unpackbits(mask))) for part, mask in self.masks]


def row_slices(parts: Sequence[Part], rows: np.ndarray) -> Iterator[RowSlice]:
    """Packs rows into as few slices as possible, none larger than the largest part."""
    if len(rows):
        count = math.ceil(len(rows) / max(part.rows for part in parts))
        yield from (RowSlice.of(parts, chosen) for chosen in np.array_split(rows, count))
