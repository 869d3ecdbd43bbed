"""Average precision over a whole list, as its expected value over the orders of tied reviews.

Take a tie of n reviews, r of them relevant, below R other relevant ones. Its j-th place holds a relevant
review with probability r/n, and then has on average R + 1 + (j-1)(r-1)/(n-1) relevant reviews at or above it.
"""

import numpy as np

from model.metrics.lists import RankedLists, ratio


def average_precision(lists: RankedLists, relevant: int) -> np.ndarray:
    """Returns each product's average precision. A review is relevant if its label is at least `relevant`."""
    hits = (lists.labels >= relevant).astype(float)
    here = np.arange(len(hits))
    hits_before = np.cumsum(hits) - hits
    above_tie = hits_before[lists.tie_start] - hits_before[here - lists.ranks + 1]
    in_tie = lists.tie_sum(hits)
    above_in_tie = (here - lists.tie_start) * (in_tie - 1) / np.maximum(lists.tie_size - 1, 1)
    precision = (above_tie + 1 + above_in_tie) / lists.ranks
    return ratio(lists.product_sum(precision * in_tie / lists.tie_size), lists.product_sum(hits))
