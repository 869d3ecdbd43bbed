"""Many products' ranked lists in flat arrays, with their ties."""

import numpy as np

from model.ragged import positions_of, starts_of


class RankedLists:
    """Reviews sorted by product, then by falling score. Products are numbered from 0 to `count` - 1."""

    def __init__(self, products: np.ndarray, labels: np.ndarray, scores: np.ndarray, count: int) -> None:
        order = np.lexsort((-scores, products))
        self.count = count
        self.products = products[order]
        self.labels = labels[order]
        self.ranks = positions_of(np.bincount(products, minlength=count)) + 1

        scores = scores[order]
        opens_tie = self.ranks == 1
        opens_tie[1:] |= scores[1:] != scores[:-1]
        self.ties = np.cumsum(opens_tie) - 1
        sizes = np.bincount(self.ties)
        self.tie_size = sizes[self.ties]
        self.tie_start = starts_of(sizes)[self.ties]

    def tie_sum(self, values: np.ndarray) -> np.ndarray:
        """Returns, for each review, the sum over the reviews that it ties with, itself included."""
        return np.bincount(self.ties, values)[self.ties]

    def product_sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.products, values, minlength=self.count)


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Divides elementwise, giving NaN where the divisor is not positive."""
    return np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0)
