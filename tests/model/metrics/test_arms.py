"""The comparison of arms, on synthetic traffic."""

import numpy as np
import pytest

from benchmarks.traffic import by_outcome, by_votes
from model.metrics.arms import difference_of_means, gain_in_votes


@pytest.mark.parametrize("trial", [by_votes, by_outcome])
def test_without_an_effect_the_interval_holds_zero_about_95_times_in_100(trial):
    random = np.random.default_rng(1)
    effects = [trial(random, 200, 0.2, 0) for _ in range(500)]
    assert 0.92 < np.mean([effect.ci_low <= 0 <= effect.ci_high for effect in effects]) < 0.98


@pytest.mark.parametrize("gain", [0.3, -0.3])
def test_a_planted_effect_is_found_with_its_size(gain):
    effect = by_votes(np.random.default_rng(1), 5000, 0.2, gain)
    assert effect.ci_low < gain < effect.ci_high
    assert effect.ci_low * effect.ci_high > 0


def test_the_interval_is_students():
    effect = difference_of_means(np.array([3.0, 5, 1, 3]), np.array([False, False, True, True]))
    assert effect == pytest.approx((2, 2 - 4.3027 * 2**0.5, 2 + 4.3027 * 2**0.5), abs=1e-3)


def test_a_control_without_a_vote_and_products_of_one_size_give_numbers():
    is_control = np.arange(40) < 20
    effect = gain_in_votes(np.where(is_control, 0.0, 9.0), np.zeros((40, 2)), is_control)
    assert np.isfinite(effect).all()
    assert effect.ci_low > 1
