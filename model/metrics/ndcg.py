"""NDCG@k with gain 2^label - 1 (0 if not relevant) and discount 1/log2(rank + 1).

Each place in a tie gets the tie's mean gain, which is the expected value over its orders.
"""

import numpy as np

from model.metrics.lists import RankedLists, ratio


def ndcg(lists: RankedLists, relevant: int, k: int) -> np.ndarray:
    gains = np.where(lists.labels >= relevant, 2.0**lists.labels - 1, 0)
    discounts = np.where(lists.ranks <= k, 1 / np.log2(lists.ranks + 1), 0)
    expected = lists.tie_sum(gains) / lists.tie_size
    ideal = gains[np.lexsort((-gains, lists.products))]
    return ratio(lists.product_sum(expected * discounts), lists.product_sum(ideal * discounts))
