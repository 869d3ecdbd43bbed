"""Compares the ranked arm with the control. Products were assigned by chance, so the product is the unit."""

from typing import NamedTuple

import numpy as np

# With fewer products in an arm, no interval can be trusted.
LEAST_IN_AN_ARM = 10
FITTING_STEPS = 25
# Beyond this, the correction for skew overshoots.
MOST_SKEW = 1.5


class Effect(NamedTuple):
    """The ranked arm less the control, with its 95% interval."""

    value: float
    ci_low: float
    ci_high: float

    def scaled(self, factor: float) -> "Effect":
        return Effect(*(factor * end for end in self))


def difference_of_means(values: np.ndarray, is_control: np.ndarray) -> Effect:
    """Student's interval, corrected for skew.

    Without an effect both arms have one spread, and a small arm would misjudge its own, so the spread is pooled.
    A small arm's mean is skewed if the values are, as sales are. Uncorrected, all false alarms would fall on one side.
    """
    from scipy.special import stdtrit  # Slow to import, and most reports have no control.

    ranked, control = values[~is_control], values[is_control]
    residuals = np.concatenate([ranked - ranked.mean(), control - control.mean()])
    freedom = len(values) - 2
    inverse_sizes = 1 / len(ranked) + 1 / len(control)
    error = np.sqrt(np.sum(residuals**2) / freedom * inverse_sizes)
    # The first term of Cornish and Fisher's expansion, for the difference under a random choice of the arms.
    third_moment = np.mean(residuals**3) * (1 / len(ranked) ** 2 - 1 / len(control) ** 2)
    skew = np.clip(third_moment / error**3, -MOST_SKEW, MOST_SKEW) if error else 0
    quantile = stdtrit(freedom, 0.975)
    difference = ranked.mean() - control.mean()
    middle = difference - error * skew * (quantile**2 - 1) / 6
    return Effect(float(difference), float(middle - quantile * error), float(middle + quantile * error))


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
