"""Finds rows by their hashes, among millions.

Each entry is one number: a hash's leading bits, followed by its row. Sorting those is several times as fast as
`np.argsort`. Now and then, two hashes agree in these bits alone, so a caller checks what it finds.
"""

from typing import NamedTuple, Self

import numpy as np


class HashIndex(NamedTuple):
    entries: np.ndarray  # in rising order
    row_mask: np.uint64

    @classmethod
    def of(cls, hashes: np.ndarray) -> Self:
        row_mask = np.uint64(2 ** len(hashes).bit_length() - 1)
        entries = hashes & ~row_mask
        entries |= np.arange(len(hashes), dtype=np.uint64)
        entries.sort()
        return cls(entries, row_mask)

    def candidates(self, hashes: np.ndarray) -> np.ndarray:
        """Returns the first row whose hash is like each of these, or any row if none is. There must be a row."""
        order = np.argsort(hashes)  # In rising order, the search stays in the processor's cache.
        found = np.empty(len(hashes), np.uint64)
        found[order] = self.entries.take(self.entries.searchsorted(hashes[order] & ~self.row_mask), mode="clip")
        return self._rows_of(found)

    def _rows_of(self, entries: np.ndarray) -> np.ndarray:
        return (entries & self.row_mask).astype(np.int64)
