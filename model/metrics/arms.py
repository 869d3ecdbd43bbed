"""Compares the ranked arm with the control. Products were assigned by chance, so the product is the unit."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

# With fewer products in an arm, no interval can be trusted.
LEAST_IN_AN_ARM = 10
FITTING_STEPS = 25


class Effect(NamedTuple):
    """The ranked arm less the control, with its 95% interval."""

    value: float
    ci_low: float
    ci_high: float

    def scaled(self, factor: float) -> "Effect":
        return Effect(*(factor * end for end in self))


def difference_of_means(values: np.ndarray, is_control: np.ndarray) -> Effect:
    """Student's interval. Without an effect both arms have one spread, and a small arm would misjudge its own."""
    arms = values[~is_control], values[is_control]
    freedom = len(values) - 2
    variance = sum(len(arm) * arm.var() for arm in arms) / freedom
    margin = stdtrit(freedom, 0.975) * np.sqrt(variance * sum(1 / len(arm) for arm in arms))
    difference = arms[0].mean() - arms[1].mean()
    return Effect(float(difference), float(difference - margin), float(difference + margin))


def gain_in_votes(new_votes: np.ndarray, before: np.ndarray, is_control: np.ndarray) -> Effect:
    """Returns by what share the ranked arm gained more votes. `before` holds counts from when the test began.

    A few best-sellers get most of the votes, and their arm would decide a plain sum. So each product's votes are
    taken relative to what its size leads one to expect. The expectation is fitted without knowing the arms.
    """
    expected = _expected(new_votes, np.log1p(before))
    # Where less than a vote is expected, one vote is mostly chance, and must not count as a huge gain.
    weights = 1 / (expected + 1)
    usual = np.mean(weights * expected)
    excess = weights * (new_votes - expected) / usual
    # Half a vote keeps the level above zero where the control has gained none.
    control_level = max(1 + excess[is_control].mean(), 0.5 / (usual * is_control.sum()))
    return difference_of_means(excess, is_control).scaled(1 / control_level)


def _expected(counts: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Fits a Poisson regression, by iteratively reweighted least squares."""
    design = np.column_stack([np.ones(len(counts)), features])
    expected = (counts + counts.mean()) / 2
    for _ in range(FITTING_STEPS):
        root = np.sqrt(expected)
        target = np.log(expected) + counts / expected - 1
        slopes = np.linalg.lstsq(design * root[:, None], target * root)[0]
        expected = np.exp((design @ slopes).clip(-20, 30))
    return expected
