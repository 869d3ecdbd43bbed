from dataclasses import replace

import numpy as np
import pytest

from model.metrics.dev import dev_metrics
from model.plus.settings import PlusSettings
from model.rankers.interface import Hyperparameters
from model.rankers.plus import PlusRanker
from tests.model.planted import NETWORK, TRAINING, data, window

DESIGN = Hyperparameters(
    NETWORK, replace(TRAINING, learning_rate=2.5e-3), PlusSettings(matching="auto", matching_steps=100)
)


def precision(ranker):
    def score(examples):
        return ranker.finish(ranker.signals(examples), np.full((len(examples.reviews), 2), 3))

    return dev_metrics(score, [window(4, "photos")], relevant=2)["map"]


def test_matching_is_kept_where_only_it_can_see_the_cause(tmp_path):
    PlusRanker.fit(data("photos"), DESIGN).save(tmp_path)
    ranker = PlusRanker.load(tmp_path)
    assert "product photos with review photos" in ranker.pairs
    assert precision(ranker) > 0.9
    for settings in (PlusSettings(matching="never"), PlusSettings()):
        without = PlusRanker.fit(data("photos"), DESIGN._replace(plus=settings))
        assert precision(without) == pytest.approx(0.52, abs=0.01)


@pytest.mark.parametrize(("matching", "kept"), [("auto", False), ("always", True)])
def test_matching_that_dev_contradicts_is_left_out_unless_forced(matching, kept):
    hyperparameters = DESIGN._replace(plus=PlusSettings(matching=matching, matching_steps=40))
    assert bool(PlusRanker.fit(data("photos", flipped_dev=True), hyperparameters).pairs) == kept
