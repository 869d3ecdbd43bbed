"""A quick first test of millions of hashes against a few."""

import numpy as np

# So many cells for each hash let few others through.
CELLS_FOR_A_HASH = 16
LEAST_BITS, MOST_BITS = 16, 25


class Sieve:
    def __init__(self, hashes: np.ndarray) -> None:
        bits = min(MOST_BITS, max(LEAST_BITS, (CELLS_FOR_A_HASH * hashes.size).bit_length()))
        self._shift = 8 * hashes.itemsize - bits
        self._cells = np.zeros(2**bits, bool)
        self._cells[hashes >> self._shift] = True

    def passing(self, hashes: np.ndarray) -> np.ndarray:
        """Returns the flat places of all hashes that are among its own, and of a few others."""
        return np.flatnonzero(self._cells.take((hashes >> self._shift).astype(np.intp)))


class HashSet:
    """A set that is quick to ask for millions that it lacks."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = np.sort(values, axis=None)
        self._sieve = Sieve(self.values)

    def among(self, hashes: np.ndarray) -> np.ndarray:
        """Marks the rows that have one of them."""
        places = self._sieve.passing(hashes)
        places = places[np.argsort(hashes.take(places))]  # In rising order, the search stays in the processor's cache.
        sifted = hashes.take(places)
        found = places[self.values.take(self.values.searchsorted(sifted), mode="clip") == sifted]
        return np.bincount(found // hashes.shape[1], minlength=len(hashes)) > 0
