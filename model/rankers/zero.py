"""premise-zero as a ranker. All that its model holds is the statistics with which reviews are screened."""

from pathlib import Path
from typing import Self

import numpy as np

from model.examples import Examples, TrainingData
from model.rankers.interface import Hyperparameters
from model.signals.record import Signals
from model.zero.scores import JUNK_SIGNALS, MATCH_WEIGHTS, junk_signals, zero_terms


class ZeroRanker:
    signal_names = JUNK_SIGNALS
    match_scorer = MATCH_WEIGHTS
    context = None
    uses_photos = False  # Its signals do not. Photos join the score through the matches.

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

    def signals(self, examples: Examples) -> Signals:
        return junk_signals(examples.reviews)

    def finish(self, signals: Signals, stars: np.ndarray) -> np.ndarray:
        return np.sum(list(zero_terms(signals).values()), axis=0).astype(np.float32)
