"""A linear regressor and a linear classifier, each with the penalty that does best on dev."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import mean_squared_error, roc_auc_score

from model.study.domain import LabelledTexts


class Pair(NamedTuple):
    regressor: Any
    classifier: Any
    mean: float
    spread: float

    def predict(self, inputs: Any) -> np.ndarray:
        """Returns [reviews, 2]: the label's value, and a margin that grows with the odds of being helpful."""
        values = self.mean + self.spread * self.regressor.predict(inputs)
        return np.column_stack([values, self.classifier.decision_function(inputs)])


def best_pair(
    regressors: Iterable[Any],
    classifiers: Iterable[Any],
    inputs: Callable[[LabelledTexts], Any],
    train: LabelledTexts,
    dev: LabelledTexts,
) -> Pair:
    seen, unseen = inputs(train), inputs(dev)
    mean, spread = train.values.mean(), train.values.std()
    regressor = min(
        (one.fit(seen, (train.values - mean) / spread) for one in regressors),
        key=lambda one: mean_squared_error(dev.values, mean + spread * one.predict(unseen)),
    )
    classifier = max(
        (one.fit(seen, train.helpful) for one in classifiers),
        key=lambda one: roc_auc_score(dev.helpful, one.decision_function(unseen)),
    )
    return Pair(regressor, classifier, mean, spread)
