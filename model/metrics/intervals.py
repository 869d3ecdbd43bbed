"""Means over products, with a seeded 95% percentile bootstrap interval."""

from typing import NamedTuple

import numpy as np

RESAMPLES = 1000
DRAWS_AT_ONCE = 50_000
# The bootstrap of fewer products is far too narrow. That of one product has no width at all.
LEAST_PRODUCTS = 10


class Estimate(NamedTuple):
    value: float
    ci_low: float | None
    ci_high: float | None
    products: int


def estimate(figures: np.ndarray) -> Estimate:
    """Returns the mean of per-product values, with its interval if there are enough of them.

    For a paired comparison of two rankers, pass their differences product by product.
    """
    # Sorted, so that the order in which products were read cannot move the interval.
    values = np.sort(figures)
    if len(values) < LEAST_PRODUCTS:
        return Estimate(float(values.mean()), None, None, len(values))
    random = np.random.default_rng(0)
    block_count = min(RESAMPLES, 1 + RESAMPLES * len(values) // DRAWS_AT_ONCE)
    means = []
    for block in np.array_split(np.arange(RESAMPLES), block_count):
        resamples = random.choice(values, (len(block), len(values)))
        means.append(resamples.mean(1))
    low, high = np.quantile(np.concatenate(means), [0.025, 0.975])
    return Estimate(float(values.mean()), float(low), float(high), len(values))
