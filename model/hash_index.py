"""Looks up millions of hashes among others. Arrow would build its hash table anew for every batch."""

import numpy as np

# Most of the cells stay free, so that the search for an absent hash mostly ends at its first.
CELLS_FOR_A_HASH = 3
LEAST_BITS = 18
FREE = -1
# A word's hash has only 32 bits, and a cell is chosen by the first of 64.
MIXER = np.uint64(0x9E3779B97F4A7C15)


class HashIndex:
    """A hash table with linear probing. The hashes are unsigned integers, and may repeat."""

    def __init__(self, hashes: np.ndarray) -> None:
        self.hashes = hashes.reshape(-1)
        self._bits = max(LEAST_BITS, (CELLS_FOR_A_HASH * hashes.size).bit_length())
        self._table = np.full(2**self._bits, FREE, np.int32)
        # Of those that are put into one cell, the last stays.
        places, cells = np.arange(hashes.size, dtype=np.int32)[::-1], self._cells_of(self.hashes)[::-1]
        while len(places):
            is_free = self._table.take(cells, mode="wrap") == FREE
            self._table.put(cells[is_free], places[is_free], mode="wrap")
            left = np.flatnonzero(self.hashes[self._table.take(cells, mode="wrap")] != self.hashes[places])
            places, cells = places[left], cells[left] + 1

    def places_of(self, wanted: np.ndarray) -> np.ndarray:
        """Returns the first place of each wanted hash, or -1, in the same shape."""
        flat = wanted.reshape(-1)
        cells = self._cells_of(flat)
        places = self._table.take(cells)
        left = np.flatnonzero(places != FREE)
        while len(left := left[self.hashes[places[left]] != flat[left]]):
            cells[left] += 1
            places[left] = self._table.take(cells[left], mode="wrap")
            left = left[places[left] != FREE]
        return places.reshape(wanted.shape)

    def holds(self, wanted: np.ndarray) -> np.ndarray:
        return self.places_of(wanted) != FREE

    def _cells_of(self, hashes: np.ndarray) -> np.ndarray:
        cells = np.multiply(hashes, MIXER, dtype=np.uint64)
        cells >>= np.uint64(64 - self._bits)
        return cells.view(np.int64)
