"""Means over products, with a seeded 95% percentile bootstrap interval."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

RESAMPLES = 1000
DRAWS_AT_ONCE = 50_000
# A resample of more products draws only so many. Its mean's deviation is then scaled to their whole number.
MOST_DRAWS = 2000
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
    return estimates([figures])[0]


def estimates(columns: Sequence[np.ndarray]) -> list[Estimate]:
    """Returns the `estimate` of each of some equally long columns. They share their draws, which saves time."""
    # Sorted, so that the order in which products were read cannot move the interval.
    columns = [np.sort(column) for column in columns]
    if not columns or (count := len(columns[0])) < LEAST_PRODUCTS:
        return [Estimate(float(values.mean()), None, None, len(values)) for values in columns]
    random = np.random.default_rng(0)
    drawn = min(count, MOST_DRAWS)
    block_count = min(RESAMPLES, 1 + RESAMPLES * drawn // DRAWS_AT_ONCE)
    means = []
    for block in np.array_split(np.arange(RESAMPLES), block_count):
        draws = random.integers(count, size=(len(block), drawn))
        means.append([values.take(draws).mean(1) for values in columns])
    ends = np.quantile(np.concatenate(means, axis=1), [0.025, 0.975], axis=1)
    lows, highs = (ends + (np.sqrt(drawn / count) - 1) * (ends - np.mean(columns, axis=1))).tolist()
    return [
        Estimate(float(values.mean()), low, high, count) for values, low, high in zip(columns, lows, highs, strict=True)
    ]
