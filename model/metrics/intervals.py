"""Means over products, with a seeded 95% percentile bootstrap interval."""

from typing import NamedTuple

import numpy as np

RESAMPLES = 1000
DRAWS_AT_ONCE = 50_000


class Estimate(NamedTuple):
    value: float
    ci_low: float
    ci_high: float
    products: int


def estimate(figures: np.ndarray) -> Estimate:
    """For a paired comparison of two rankers, pass their differences product by product."""
    # Sorted, so that the order in which products were read cannot move the interval.
    figures = np.sort(figures)
    random = np.random.default_rng(0)
    blocks = np.array_split(np.arange(RESAMPLES), min(RESAMPLES, 1 + RESAMPLES * len(figures) // DRAWS_AT_ONCE))
    means = np.concatenate([random.choice(figures, (len(block), len(figures))).mean(1) for block in blocks])
    low, high = np.quantile(means, [0.025, 0.975])
    return Estimate(float(figures.mean()), float(low), float(high), len(figures))
