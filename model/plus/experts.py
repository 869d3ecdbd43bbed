"""Two experts, each a ridge regression with trees on top, and their blend.

`whole` learns from every review, unvoted ones too, and orders the bulk of a list. `top` learns from the voted ones with
a lambda loss, which minds the first places. In both, columns of exposure explain what they can of the votes during
training, and are then dropped.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from model.labels import UNVOTED, log_votes
from model.plus.held_out import HeldOut
from model.plus.reading import NAMES, Reading
from model.progress import log
from model.ragged import centred
from model.signals.arrays import load_arrays, save_arrays
from model.signals.record import Signals
from model.signals.ridge import held_out, ridge
from model.signals.stacking import Stack
from model.signals.stars import STAR_NAMES, star_columns
from model.signals.trees import Booster, gains, grow, load_trees, predict, save_trees

# A column's scale is its prior: the larger, the less the ridge penalty holds its weight back.
# So a small catalogue ends up near longest-first, and a large one wherever its votes lead.
SCALES = {"length": 1.0, "words": 0.15, "lines": 0.15, "information": 0.15}
SCALES |= {"stars": 0.15, "distance from the mean stars": 0.15, "photos": 0.15}
USUAL_SCALE = 0.05
WHOLE_PENALTY, TOP_PENALTY = 80, 35
TREES = {"learning_rate": 0.04, "feature_fraction": 0.3, "bagging_fraction": 0.7, "bagging_freq": 1, "lambda_l2": 50}
# Logits of the lambda loss for a unit of log votes.
LOGIT_SCALE = 1.5
# The signals that hold what each expert's ridge regression makes of a review's wording.
WORDING = ("wording for whole", "wording for top")


@dataclass(frozen=True)
class Scaling:
    """Squashes the long tails of counts, then brings every column to its scale."""

    typical: np.ndarray
    mean: np.ndarray
    factor: np.ndarray

    @classmethod
    def fit(cls, columns: np.ndarray) -> Self:
        typical = np.abs(columns).mean(0, dtype=float).clip(1e-9)
        squashed = cls(typical, np.zeros(1), np.ones(1))(columns)
        scales = np.array([SCALES.get(name, USUAL_SCALE) for name in (*STAR_NAMES, *NAMES)])
        spread = squashed.std(0)
        return cls(typical, squashed.mean(0), np.divide(scales, spread, out=np.zeros_like(spread), where=spread > 1e-6))

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        return (np.sign(columns) * np.log1p(np.abs(columns) / self.typical) - self.mean) * self.factor


@dataclass(frozen=True)
class Weights:
    """Row 0 is `whole` and row 1 is `top`."""

    words: np.ndarray
    runs: np.ndarray
    dense: np.ndarray
    exposure: np.ndarray  # of `whole`. No score reads it
    shares: np.ndarray  # of each expert in the score
    average: float  # the blend's mean on the training reviews


class _Fitted(NamedTuple):
    weights: list[np.ndarray]
    trees: Booster
    held_out: np.ndarray  # the ridge's prediction, without exposure
    exposure: np.ndarray  # exposure's share of it
    scores: np.ndarray


@dataclass(frozen=True)
class Experts:
    scaling: Scaling
    weights: Weights
    trees: list[Booster]

    @property
    def dense_names(self) -> tuple[str, ...]:
        """The names of the reading's dense columns."""
        return NAMES

    @property
    def signal_names(self) -> tuple[str, ...]:
        return (*self.dense_names, *WORDING)

    @classmethod
    def fit(cls, reading: Reading, stack: Stack, relevant: int, seed: int) -> tuple[Self, HeldOut]:
        columns = np.column_stack([star_columns(stack.stars), reading.dense])
        scaling = Scaling.fit(columns)
        blocks = [*reading.wording, scaling(columns).astype(np.float32), stack.exposure]
        votes = log_votes(stack.votes)
        products = stack.products

        def fitted(rows: np.ndarray, penalty: float, parameters: dict[str, Any], most_rounds: int) -> _Fitted:
            *shares, exposure = held_out(blocks, votes, products, rows, penalty)
            linear = np.sum(shares, axis=0)
            is_ranking = "label_gain" in parameters
            rounds = int(np.clip(rows.sum() / 100, 20, most_rounds))
            if is_ranking:
                targets, offsets = stack.grades[rows], LOGIT_SCALE * (linear + exposure)[rows]
            else:
                targets, offsets = centred((votes - linear - exposure)[rows], products[rows]), None
            inputs = np.column_stack([columns, linear])
            trees = grow(TREES | parameters | {"seed": seed}, rounds, inputs[rows], targets, products[rows], offsets)
            scores = linear + predict(trees, inputs) / (LOGIT_SCALE if is_ranking else 1)
            return _Fitted(ridge(blocks, votes, products, rows, penalty), trees, linear, exposure, scores)

        log.info("train: fitting the order of whole lists, on %s reviews", f"{len(votes):,}")
        regression = {"objective": "l2", "num_leaves": 15, "min_data_in_leaf": 100}
        whole = fitted(np.ones(len(votes), bool), WHOLE_PENALTY, regression, 300)
        voted = stack.grades != UNVOTED
        log.info("train: fitting the top of the lists, on %s voted reviews", f"{voted.sum():,}")
        ranking = {"objective": "lambdarank", "label_gain": gains(relevant), "num_leaves": 8, "min_data_in_leaf": 50}
        top = fitted(voted, TOP_PENALTY, ranking, 150)

        both = np.array([whole.scores, top.scores])
        unexposed = centred(votes - whole.exposure, products)
        shares = 1 / both.std(1).clip(1e-6)
        shares *= _strength(centred(whole.held_out, products), unexposed) / max((shares @ both).std(), 1e-6)
        words, runs, dense, exposure = (np.array(pair) for pair in zip(whole.weights, top.weights, strict=True))
        weights = Weights(words, runs, dense, exposure[0], shares, float((shares @ both).mean()))
        return cls(scaling, weights, [whole.trees, top.trees]), HeldOut(
            shares @ np.array([whole.held_out, top.held_out]), whole.exposure, unexposed
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(
            load_arrays(Scaling, folder / "scaling.safetensors"),
            load_arrays(Weights, folder / "experts.safetensors"),
            [load_trees(folder / f"{name}.txt") for name in ("whole", "top")],
        )

    def save(self, folder: Path) -> None:
        save_arrays(self.scaling, folder / "scaling.safetensors")
        save_arrays(self.weights, folder / "experts.safetensors")
        for name, trees in zip(("whole", "top"), self.trees, strict=True):
            save_trees(trees, folder / f"{name}.txt")

    def signals(self, reading: Reading) -> Signals:
        words, runs = reading.wording
        wording = words @ self.weights.words.T + runs @ self.weights.runs.T
        return Signals(self.signal_names, np.column_stack([reading.dense, wording]))

    def inputs(self, signals: Signals, stars: np.ndarray) -> np.ndarray:
        """Returns the dense columns that both experts read: those of the stars, then `dense_names`."""
        return np.column_stack([star_columns(stars), signals.columns(self.dense_names)])

    def scores(self, signals: Signals, stars: np.ndarray) -> np.ndarray:
        """Returns the predicted log votes, less those of an average review."""
        columns = self.inputs(signals, stars)
        both = [
            own + predict(trees, np.column_stack([columns, own])) / scale
            for own, trees, scale in zip(self.linear(signals, columns), self.trees, (1, LOGIT_SCALE), strict=True)
        ]
        return self.weights.shares @ np.array(both) - self.weights.average

    def linear(self, signals: Signals, columns: np.ndarray) -> np.ndarray:
        """Returns the predictions of the ridge regressions, as [experts, reviews]."""
        return (signals.columns(WORDING) + self.scaling(columns) @ self.weights.dense.T).astype(np.float32).T

    def times(self, factor: float) -> Self:
        weights = replace(self.weights, shares=factor * self.weights.shares, average=factor * self.weights.average)
        return replace(self, weights=weights)


def _strength(predicted: np.ndarray, votes: np.ndarray) -> float:
    """Returns the spread of log votes that the experts predict on unseen products."""
    return max(float(np.mean(predicted * votes) / max(predicted.std(), 1e-9)), 1e-3)
