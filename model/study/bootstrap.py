"""A seeded bootstrap over products, for statistics that are functions of sums over reviews.

`Draws` holds a statistic for the sample itself, and then for each resample. Statistics of the same reviews share
their resamples, so the difference of two `Draws` is paired.
"""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse, stats

from model.metrics.intervals import RESAMPLES

Draws: TypeAlias = np.ndarray
Row: TypeAlias = dict[str, Any]

LEVEL = 0.05
RESAMPLES_AT_ONCE = 128
# A variance or a standard error below this is rounding.
NOISE = 1e-12


class Bootstrap:
    def __init__(self, product_ids: np.ndarray) -> None:
        ids, self.numbers = np.unique(product_ids, return_inverse=True)
        self.products = len(ids)
        reviews = len(product_ids)
        self._members = sparse.csr_array((np.ones(reviews), (self.numbers, np.arange(reviews))))
        random = np.random.default_rng(0)
        self._times = np.ones((1 + RESAMPLES, self.products), np.uint8)
        for times in self._times[1:]:
            times[:] = np.bincount(random.integers(self.products, size=self.products), minlength=self.products)

    def totals(self, values: np.ndarray | sparse.sparray) -> Draws:
        """Returns the sum of `values` in each resample. `values` is [reviews] or [reviews, statistics]."""
        sums = self._members @ values
        sums = sums.toarray() if sparse.issparse(sums) else sums
        starts = range(0, len(self._times), RESAMPLES_AT_ONCE)
        return np.concatenate([self._times[start : start + RESAMPLES_AT_ONCE] @ sums for start in starts])

    def mean(self, values: np.ndarray, among: np.ndarray | None = None) -> Draws:
        among = np.ones(len(values), bool) if among is None else among
        sums, counts = self.totals(np.column_stack([np.where(among, values, 0), among])).T
        return ratio(sums, counts)

    def correlation(self, x: np.ndarray, y: np.ndarray) -> Draws:
        """Returns Pearson's correlation, or NaN where either variable is constant."""
        x, y = x - x.mean(dtype=float), y - y.mean(dtype=float)
        count, *sums = self.totals(np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])).T
        mean_x, mean_y, xx, yy, xy = sums / count
        variances = np.array([xx - mean_x**2, yy - mean_y**2])
        return ratio(xy - mean_x * mean_y, np.sqrt(np.where(variances > NOISE, variances, 0).prod(0)))

    def within(self, values: np.ndarray) -> np.ndarray:
        """Subtracts its product's mean from each value."""
        return values - ((self._members @ values).T / np.bincount(self.numbers)).T[self.numbers]

    def tested(self, draws: Draws, null: float = 0) -> Row:
        """Returns the interval with a two-sided p-value against `null`.

        The p-value comes from the bootstrap's standard error, so it can go below 1 in RESAMPLES.
        """
        found = interval(draws)
        if found["value"] is None:
            return found | {"p_value": 1.0}
        distance = abs(draws[0] - null) / max(float(np.nanstd(draws)), NOISE**0.5)
        return found | {"p_value": float(2 * stats.t.sf(distance, max(self.products - 1, 1)))}


def ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.full(np.shape(above), np.nan), where=below > 0)


def interval(draws: Draws) -> Row:
    """Returns the value and its 95% percentile interval. All three are None if the statistic is undefined."""
    if np.isnan(draws[0]) or np.isnan(draws[1:]).all():
        return dict.fromkeys(("value", "ci_low", "ci_high"))
    low, high = np.nanquantile(draws[1:], [0.025, 0.975])
    return {"value": float(draws[0]), "ci_low": float(low), "ci_high": float(high)}


def corrected(family: list[Row]) -> list[Row]:
    """Adds Holm's adjusted p-values, so that the chance of any false finding in the family is at most LEVEL."""
    p_values = np.array([row["p_value"] for row in family])
    order = np.argsort(p_values)
    adjusted = np.empty(len(family))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(family), 0, -1)).clip(max=1)
    return [
        row | {"p_adjusted": float(p), "is_significant": bool(p < LEVEL)}
        for row, p in zip(family, adjusted, strict=True)
    ]
