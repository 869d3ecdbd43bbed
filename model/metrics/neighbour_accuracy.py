"""How often a score orders two reviews of nearly the same age as their votes do.

Each review is paired with the next five by date. The share of pairs ordered rightly (a tie is half) is taken
once where the older has the higher grade and once where the newer has, and the two are averaged.
So a score made of age alone gets one half.
"""

import numpy as np

from model.metrics.lists import ratio

NEIGHBOURS = 5


def neighbour_accuracy(products: np.ndarray, grades: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """Returns each product's accuracy, or NaN if it lacks either kind of pair.

    The reviews must be sorted by product, then date.
    """
    older = np.repeat(np.arange(len(products)), NEIGHBOURS)
    newer = older + np.tile(np.arange(1, NEIGHBOURS + 1), len(products))
    paired = newer < np.searchsorted(products, products, side="right")[older]
    older = older[paired]
    newer = newer[paired]

    truth = np.sign(grades[older] - grades[newer])
    right = (1 + truth * np.sign(scores[older] - scores[newer])) / 2

    def accuracy(among: np.ndarray) -> np.ndarray:
        return ratio(np.bincount(products[older], right * among, count), np.bincount(products[older], among, count))

    return (accuracy(truth > 0) + accuracy(truth < 0)) / 2
