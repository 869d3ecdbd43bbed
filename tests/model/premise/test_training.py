import logging
from dataclasses import replace

import numpy as np
import pytest

from model.metrics.dev import dev_metrics, selection_metric
from model.premise.sampler import Sampler
from model.rankers.interface import Hyperparameters
from model.rankers.lambdamart import LambdaMartRanker
from model.rankers.networks import FusionRanker, GruRanker, PremiseRanker
from tests.model.planted import NETWORK, TRAINING, data, window


def fit(data, training, ranker=PremiseRanker):
    return ranker.fit(data, Hyperparameters(NETWORK, training))


@pytest.mark.parametrize("cause", ["text", "photos", "wording"])
def test_training_finds_a_match_of_texts_or_of_photos_and_works_without_descriptions(cause):
    ranker = fit(data(cause), TRAINING)
    # Chance is 0.52.
    assert dev_metrics(ranker.score, [window(4, cause)], relevant=2)["map"] > 0.9


@pytest.mark.parametrize(
    ("ranker", "cause", "least"),
    [(GruRanker, "wording", 0.9), (FusionRanker, "text", 0.9), (FusionRanker, "photos", 0.75)],
)
def test_the_other_networks_learn_what_they_can_see(ranker, cause, least):
    trained = fit(data(cause), TRAINING, ranker)
    # Chance is 0.52. Fusion reaches 0.86 to 1 on photos, by the seed and the CPU's rounding.
    assert dev_metrics(trained.score, [window(4, cause)], relevant=2)["map"] > least


def test_lambdamart_says_when_it_tells_no_reviews_apart(caplog):
    with caplog.at_level(logging.WARNING, "premise"):
        fit(data("photos"), TRAINING, LambdaMartRanker)
    assert "scores all alike" in caplog.text


def test_a_seed_repeats_and_another_does_not():
    settings, examples = replace(TRAINING, max_steps=10), window(4, "text").load()[0]
    first, again, other = (
        fit(data("text"), replace(settings, seed=seed)).score(examples).tolist() for seed in (0, 0, 1)
    )
    assert first == again != other


def test_training_stops_early_and_keeps_the_best_weights(caplog):
    contrary = data("wording", flipped_dev=True)
    with caplog.at_level(logging.INFO, "premise"):
        ranker = fit(contrary, replace(TRAINING, dev_every=2, patience=5))
    checks = [record.args[0] for record in caplog.records if record.msg.startswith("train: step")]
    (best_step,) = caplog.records[-1].args
    assert checks[-1] == best_step + 10 < TRAINING.max_steps
    stopped_there = fit(replace(contrary, dev=[]), replace(TRAINING, dev_every=2, max_steps=best_step))
    assert selection_metric(dev_metrics(ranker.score, contrary.dev, 2)) == selection_metric(
        dev_metrics(stopped_there.score, contrary.dev, 2)
    )


def test_the_sampler_draws_one_positive_then_negatives_of_the_same_product():
    products = np.array([0, 1, 0, 0, 0, 0, 1, 2, 2, 3])
    labels = np.array([3, 4, 2, 0, 1, 0, 0, 4, 3, 0])
    lists = Sampler(products, labels, least_positive=3).draw(50, 3, np.random.default_rng(0))
    assert set(lists[:, 0]) == {0, 1}
    assert (labels[lists[:, 1:]] < 3).all()
    assert (products[lists] == products[lists[:, :1]]).all()
    assert all(len(set(row)) == 4 for row in lists.tolist() if row[0] == 0)
