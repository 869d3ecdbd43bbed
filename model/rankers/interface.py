"""What every ranker offers.

A ranker scores in two steps. `signals` does the expensive work on a review and its product, and its result is cached.
`finish` turns signals into scores. It is cheap and runs every night, since new reviews move a product's mean stars.
A ranker with `match_scorer` has a third step which reads each review beside its product's others: see model/zero.
One with `context` then adds what is known of the review besides its content: see model/context.
"""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self

import numpy as np

from model.context.settings import SignalSettings
from model.examples import Examples, TrainingData
from model.networks.settings import EncoderSettings, NetworkSettings, TrainingSettings
from model.plus.settings import PlusSettings
from model.signals.record import Signals
from model.zero.matching import MatchScorer

if TYPE_CHECKING:
    from model.context.trees import ContextTrees

SCORE = "score"


class Hyperparameters(NamedTuple):
    """The settings that a ranker is fitted with."""

    network: NetworkSettings = NetworkSettings()
    training: TrainingSettings = TrainingSettings()
    plus: PlusSettings = PlusSettings()
    encoder: EncoderSettings = EncoderSettings()
    signals: SignalSettings = SignalSettings()
    checkpoint: Path | None = None  # the folder from which an interrupted training of a network resumes


class Ranker(Protocol):
    @classmethod
    def fit(cls, data: TrainingData, hyperparameters: Hyperparameters) -> Self: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...

    def save(self, folder: Path) -> None: ...

    @property
    def signal_names(self) -> tuple[str, ...]:
        """The names of the columns that `signals` returns. Shards store the columns in this order."""
        ...

    def signals(self, examples: Examples) -> Signals:
        """Computes all that depends only on the review and its product, and so can be cached."""
        ...

    def finish(self, signals: Signals, stars: np.ndarray) -> np.ndarray:
        """Returns each review's score, higher for more helpful. `stars` is as `stars_of` returns it."""
        ...

    @property
    def match_scorer(self) -> MatchScorer | None:
        """What the reading and the matching add to a score. None if it adds nothing."""
        ...

    @property
    def context(self) -> "ContextTrees | None": ...

    @property
    def uses_photos(self) -> bool: ...

    @property
    def pairs(self) -> list[str]:
        """Says in words what the ranker matches with what."""
        ...


class DirectRanker(ABC):
    """The base of rankers that ignore stars. Their only signal is the score itself."""

    signal_names = (SCORE,)
    match_scorer = None
    context = None

    @abstractmethod
    def score(self, examples: Examples) -> np.ndarray: ...

    def signals(self, examples: Examples) -> Signals:
        return Signals(self.signal_names, self.score(examples)[:, None])

    def finish(self, signals: Signals, stars: np.ndarray) -> np.ndarray:
        return signals[SCORE]
