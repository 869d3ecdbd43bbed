import logging
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from model.examples import DOCUMENT, Examples, Inputs, TrainingData, Window
from model.metrics.dev import dev_figures, merit
from model.premise.sampler import Sampler
from model.premise.settings import NetworkSettings, TrainingSettings
from model.rankers.premise import PremiseRanker
from tests.model.documents import SMALL

VECTORS = np.random.default_rng(0).normal(size=(12, 12)).astype(np.float16)
NETWORK = NetworkSettings(**SMALL | {"text_size": 24, "photo_size": 24, "top_k": 9, "dropout": 0.05})
TRAINING = TrainingSettings(learning_rate=5e-3, batch_products=16, max_steps=150, dev_every=50, blank_products=0)


def window(seed, cause, flipped=False):
    """Every review is as long as every other. A helpful one has the planted cause."""
    random = np.random.default_rng(seed)
    topics = random.integers(1, 12, 40)
    labels = np.tile([3, 0, 0, 0], len(topics))
    product_of = np.repeat(np.arange(len(topics)), 4)
    marks = np.where(
        labels == 3, topics[product_of], (topics[product_of] + random.integers(0, 10, len(labels))) % 11 + 1
    )

    def documents(marks, is_product):
        rows = []
        for mark in marks.tolist():
            sentences = {"text": [[mark]], "photos": [[0]], "wording": [] if is_product else [[mark]]}[cause]
            photos = [[mark]] if cause == "photos" else []
            rows.append({"length": 1, "sentences": sentences, "text_seed": 0, "photos": photos, "photo_seed": 0})
        return pa.Table.from_pylist(rows, DOCUMENT)

    if cause == "wording":
        marks = np.where(labels == 3, 0, marks)
    examples = Examples(documents(marks, False), documents(topics, True), product_of, VECTORS, VECTORS)
    return Window(len(labels), lambda: (examples, 3 - labels if flipped else labels))


def data(cause, flipped_dev=False):
    inputs = Inputs(12, 12 * (cause == "photos"), product_text=cause != "wording", product_photos=cause == "photos")
    return TrainingData([window(1, cause), window(2, cause)], [window(3, cause, flipped_dev)], inputs, relevant=2)


@pytest.mark.parametrize("cause", ["text", "photos", "wording"])
def test_training_finds_a_match_of_texts_or_of_photos_and_works_without_descriptions(cause):
    ranker = PremiseRanker.fit(data(cause), NETWORK, TRAINING)
    # Chance is 0.52.
    assert dev_figures(ranker.score, [window(4, cause)], relevant=2)["map"] > 0.9


def test_a_seed_repeats_and_another_does_not():
    settings, examples = replace(TRAINING, max_steps=10), window(4, "text").load()[0]
    first, again, other = (
        PremiseRanker.fit(data("text"), NETWORK, replace(settings, seed=seed)).score(examples).tolist()
        for seed in (0, 0, 1)
    )
    assert first == again != other


def test_training_stops_early_and_keeps_the_best_weights(caplog):
    contrary = data("wording", flipped_dev=True)
    with caplog.at_level(logging.INFO, "premise"):
        ranker = PremiseRanker.fit(contrary, NETWORK, replace(TRAINING, dev_every=2, patience=5))
    checks = [record.args[0] for record in caplog.records if record.msg.startswith("train: step")]
    (best_step,) = caplog.records[-1].args
    assert checks[-1] == best_step + 10 < TRAINING.max_steps
    stopped_there = PremiseRanker.fit(
        replace(contrary, dev=[]), NETWORK, replace(TRAINING, dev_every=2, max_steps=best_step)
    )
    assert merit(dev_figures(ranker.score, contrary.dev, 2)) == merit(dev_figures(stopped_there.score, contrary.dev, 2))


def test_the_sampler_draws_one_positive_then_negatives_of_the_same_product():
    products = np.array([0, 1, 0, 0, 0, 0, 1, 2, 2, 3])
    labels = np.array([3, 4, 2, 0, 1, 0, 0, 4, 3, 0])
    lists = Sampler(products, labels, least_positive=3).draw(50, 3, np.random.default_rng(0))
    assert set(lists[:, 0]) == {0, 1}
    assert (labels[lists[:, 1:]] < 3).all()
    assert (products[lists] == products[lists[:, :1]]).all()
    assert all(len(set(row)) == 4 for row in lists.tolist() if row[0] == 0)
