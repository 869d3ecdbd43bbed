"""What every ranker offers, and the rankers by name."""

from pathlib import Path
from typing import ClassVar, Protocol, Self

import numpy as np

from model.examples import Examples, TrainingData
from model.premise.settings import NetworkSettings, TrainingSettings


class Ranker(Protocol):
    name: ClassVar[str]

    @classmethod
    def fit(cls, data: TrainingData, network: NetworkSettings, training: TrainingSettings) -> Self: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...

    def save(self, folder: Path) -> None: ...

    def score(self, examples: Examples) -> np.ndarray:
        """One number for each review, higher for more helpful, from the review and its product alone."""
        ...

    @property
    def uses_photos(self) -> bool: ...

    @property
    def pairs(self) -> list[str]:
        """What is matched with what, in words."""
        ...


def ranker_named(name: str) -> type[Ranker]:
    """Imported on demand, so that ranking by length never loads torch."""
    if name == "length":
        from model.rankers.length import LengthRanker

        return LengthRanker
    if name == "premise":
        from model.rankers.premise import PremiseRanker

        return PremiseRanker
    raise LookupError(name)
