"""What every ranker offers."""

from pathlib import Path
from typing import NamedTuple, Protocol, Self, cast

import numpy as np

from model.examples import Examples, TrainingData
from model.networks.settings import EncoderSettings, NetworkSettings, TrainingSettings
from model.plus.settings import PlusSettings


class Hyperparameters(NamedTuple):
    """The settings that a ranker is fitted with."""

    network: NetworkSettings = NetworkSettings()
    training: TrainingSettings = TrainingSettings()
    plus: PlusSettings = PlusSettings()
    encoder: EncoderSettings = EncoderSettings()
    checkpoint: Path | None = None  # a folder for this data and these settings alone, from which a network resumes


class Ranker(Protocol):
    @classmethod
    def fit(cls, data: TrainingData, hyperparameters: Hyperparameters) -> Self: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...

    def save(self, folder: Path) -> None: ...

    def score(self, examples: Examples) -> np.ndarray:
        """What can be cached, because it comes from the review and its product alone.

        Either a number for each review, higher for more helpful, or a row of signals for a `LastStep`.
        """
        ...

    @property
    def uses_photos(self) -> bool: ...

    @property
    def pairs(self) -> list[str]:
        """What is matched with what, in words."""
        ...


class LastStep(Protocol):
    def finish(self, signals: np.ndarray, stars: np.ndarray) -> np.ndarray:
        """The scores. It is cheap, so it is done anew each night, as new reviews move a product's mean stars."""
        ...


def finished(ranker: Ranker, scored: np.ndarray, stars: np.ndarray) -> np.ndarray:
    return scored if scored.ndim == 1 else cast(LastStep, ranker).finish(scored, stars)
