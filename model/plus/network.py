"""The PREMISE network of premise-plus. With its first weights, it scores as premise-zero does.

A hidden layer reads each passage with its matches, and a linear head reads the K best matches of the whole review.
It reads cosines and no vectors, so it still serves when the word vectors are fitted again, or in another shop.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from model.examples import Matches
from model.ragged import positions_of
from model.signals.record import Signals
from model.zero import photo_match
from model.zero.matching import MATCH_SIGNALS, PHOTO_MATCH
from model.zero.scores import MATCH_WEIGHTS, junk_terms, zero_terms
from model.zero.telling import PASSAGE_SIGNALS

TOP_K = 4
# The passages' signals whose TOP_K best values the head reads, each with the signal under which that is explained.
BEST_OF = {"best review match": "review match", "description match": "description match"}
HEAD_SIGNALS = (*(name for name in BEST_OF.values() for _ in range(TOP_K)), *[PHOTO_MATCH] * photo_match.TOP_K)
# About the middle of every passage signal, and their spread.
USUAL, SPREAD = 0.4, 0.25
# The first signals are the shares that filler and other subjects leave.
OF_JUNK = slice(2)
# The experts reward junk for its vocabulary and its layout as well as for its length.
WEIGHT_OF_JUNK = 1.5


class Inputs(NamedTuple):
    """These are numpy's and scipy's arrays in scoring, and torch's in training."""

    signals: Any  # [reviews, MATCH_SIGNALS], less their centres
    best: Any  # [reviews, HEAD_SIGNALS]
    passages: Any  # [passages, PASSAGE_SIGNALS]
    means: Any  # [reviews, passages], sparse

    @classmethod
    def of(cls, matches: Matches, centres: np.ndarray) -> Self:
        reviews, owners, sizes = len(matches.signals), matches.owners, matches.counted_sizes
        best = [_best(matches, PASSAGE_SIGNALS.index(name)) for name in BEST_OF]
        shares = sizes / (np.bincount(owners, sizes) + 1)[owners]
        return cls(
            np.nan_to_num(matches.signals - centres),
            np.nan_to_num(np.column_stack([*best, matches.regions - centres[-1]])),
            np.nan_to_num((matches.passages.astype(float) - USUAL) / SPREAD),
            sparse.csr_array((shares, (owners, np.arange(len(owners)))), (reviews, len(owners))),
        )


def _best(matches: Matches, column: int) -> np.ndarray:
    """Returns [reviews, TOP_K], from the highest down. A passage that does not count matches as any does."""
    cosines = (np.nan_to_num(matches.passages[:, column], nan=USUAL) - USUAL).clip(0) * matches.counts
    cosines = cosines[np.argsort(matches.owners - cosines.astype(float))]
    places = positions_of(np.bincount(matches.owners))
    best = np.zeros((len(matches.signals), TOP_K))
    best[matches.owners[places < TOP_K], places[places < TOP_K]] = cosines[places < TOP_K]
    return best


@dataclass(frozen=True)
class Network:
    """Up to model format 5, a model has only the first three fields."""

    unit: float  # what a point of premise-zero's score is worth in this model's
    weights: np.ndarray  # of the MATCH_SIGNALS
    centres: np.ndarray
    content: float = 0  # the weight of premise-zero's term for length. The experts make up the rest
    head: np.ndarray = field(default_factory=lambda: np.zeros(len(HEAD_SIGNALS)))
    hidden: np.ndarray = field(default_factory=lambda: np.zeros((len(PASSAGE_SIGNALS), 0)))
    bias: np.ndarray = field(default_factory=lambda: np.zeros(0))
    output: np.ndarray = field(default_factory=lambda: np.zeros((0, 1)))

    def __post_init__(self) -> None:
        # Up to model format 4, the weights were fitted for other signals.
        if len(self.weights) != len(MATCH_SIGNALS):
            weights = self.unit * MATCH_WEIGHTS.weights
            weights[OF_JUNK] *= WEIGHT_OF_JUNK
            object.__setattr__(self, "weights", weights)
            object.__setattr__(self, "centres", MATCH_WEIGHTS.centres)

    def forward(self, inputs: Inputs) -> tuple[Any, Any, Any]:
        """Returns what each signal adds, what each of the best matches adds, and what the passages add."""
        told = inputs.means @ ((inputs.passages @ self.hidden + self.bias).clip(min=0) @ self.output)
        return inputs.signals * self.weights, inputs.best * self.head, told

    def terms(self, matches: Matches) -> np.ndarray:
        """Returns [reviews, MATCH_SIGNALS]."""
        of_signals, of_best, told = self.forward(Inputs.of(matches, self.centres))
        explained_as = np.array([*HEAD_SIGNALS, "substance"])[:, None] == MATCH_SIGNALS
        return of_signals + np.hstack([of_best, told]) @ explained_as

    def cheap_terms(self, signals: Signals) -> dict[str, np.ndarray]:
        """Returns the terms that need no match, by the names of their reasons."""
        terms = {name: self.unit * term for name, term in junk_terms(signals).items()}
        return terms | {"content": self.content * zero_terms(signals)["content"]}
