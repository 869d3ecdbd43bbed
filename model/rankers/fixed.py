"""The rankers that learn nothing, and so need no votes."""

from pathlib import Path
from typing import Self

import numpy as np

from model.examples import Examples, TrainingData
from model.metrics.baselines import BASELINES
from model.rankers.interface import DirectRanker, Hyperparameters


class FixedRanker(DirectRanker):
    baseline: str
    uses_photos = False

    @property
    def pairs(self) -> list[str]:
        return []

    @classmethod
    def fit(cls, data: TrainingData, hyperparameters: Hyperparameters) -> Self:
        return cls()

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls()

    def save(self, folder: Path) -> None:
        """There is nothing learned to save."""

    def score(self, examples: Examples) -> np.ndarray:
        return BASELINES[self.baseline](examples.reviews).astype(np.float32)


class LengthRanker(FixedRanker):
    baseline = "length"


class RandomRanker(FixedRanker):
    """Publishing orders ties by a hash of the text, which is a shuffle that stays the same from night to night."""

    baseline = "random"
