"""Longest first: the baseline that needs no votes and is hard to beat."""

from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from model.examples import Examples, TrainingData
from model.premise.settings import NetworkSettings, TrainingSettings


class LengthRanker:
    name: ClassVar[str] = "length"
    uses_photos = False

    @property
    def pairs(self) -> list[str]:
        return []

    @classmethod
    def fit(cls, data: TrainingData, network: NetworkSettings, training: TrainingSettings) -> Self:
        return cls()

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls()

    def save(self, folder: Path) -> None:
        """There is nothing learned to save."""

    def score(self, examples: Examples) -> np.ndarray:
        return examples.reviews["length"].to_numpy().astype(np.float32)
