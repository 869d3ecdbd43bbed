"""The baseline that a shop could train in a minute: LambdaMART on counts, stars and a stacked tf-idf score.

Cross-validation over the training products tunes the ridge penalty, the leaves and the rounds, and decides whether
unvoted reviews and context are learned from.
"""

import itertools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from scipy import sparse

from model.context.context import Context
from model.context.trees import STARS, ContextTrees
from model.examples import Examples, TrainingData
from model.labels import UNVOTED
from model.metrics.dev import selection_metric
from model.metrics.evaluation import judged
from model.progress import log
from model.rankers.interface import Hyperparameters
from model.signals.arrays import load_arrays, save_arrays
from model.signals.counts import BASIC_NAMES, basic_counts
from model.signals.grams import TfIdf, word_grams
from model.signals.record import Signals
from model.signals.ridge import folds_of, held_out, ridge
from model.signals.stacking import Stack, slices_of
from model.signals.trees import Booster, gains, grow, load_trees, predict, save_trees

PENALTIES = (3, 10, 30)
LEAVES = (4, 8, 16)
ROUNDS = (25, 50, 100, 200)


@dataclass(frozen=True)
class Wording:
    weights: np.ndarray


@dataclass(frozen=True)
class LambdaMartRanker:
    tf_idf: TfIdf
    wording: Wording
    trees: Booster
    context: ContextTrees | None = None  # with the same trees
    uses_photos = False
    match_scorer = None
    signal_names = (*BASIC_NAMES, "wording")

    @property
    def pairs(self) -> list[str]:
        return []

    @classmethod
    def fit(cls, data: TrainingData, hyperparameters: Hyperparameters) -> Self:
        stack, counts, grams = Stack(), [], []
        for examples in slices_of(data.train, stack, "train: reading"):
            counts.append(basic_counts(examples.reviews))
            grams.append(word_grams(examples.reviews["text"]))
        is_voted = stack.grades != UNVOTED
        # Without unvoted reviews, a product teaches only if it has both a relevant and an irrelevant voted one.
        is_judged = judged(stack.products[is_voted], stack.grades[is_voted], stack.products.max() + 1, data.relevant)
        choices = {"voted reviews": is_voted & is_judged[stack.products], "all reviews": np.ones(len(is_voted), bool)}
        if not is_judged.any():
            del choices["voted reviews"]
        elif choices["voted reviews"].all():
            del choices["all reviews"]
        problem = _Problem(stack, np.concatenate(counts), grams, data.relevant, hyperparameters.training.seed)
        tunings = {name: problem.tuned(rows) for name, rows in choices.items()}
        if data.known is not None and (context := Context.fit(data.known, hyperparameters.signals)).names:
            problem = replace(problem, context=context)
            tunings |= {f"{name} with context": problem.tuned(rows) for name, rows in choices.items()}
        name = max(tunings, key=lambda name: tunings[name].value)
        log.info("train: tuned to %s, %s", name, tunings[name].settings)
        ranker = tunings[name].ranker
        if not ranker.trees.feature_importance().any():
            log.warning("train: lambdamart found too little to learn from, and scores all alike. Rank with ranker=auto")
        return cls(ranker.tf_idf, ranker.wording, ranker.trees, ranker.context)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(
            load_arrays(TfIdf, folder / "words.safetensors"),
            load_arrays(Wording, folder / "wording.safetensors"),
            load_trees(folder / "trees.txt"),
            ContextTrees.load(folder),
        )

    def save(self, folder: Path) -> None:
        save_arrays(self.tf_idf, folder / "words.safetensors")
        save_arrays(self.wording, folder / "wording.safetensors")
        save_trees(self.trees, folder / "trees.txt")
        if self.context:
            self.context.save(folder)

    def signals(self, examples: Examples) -> Signals:
        wording = self.tf_idf.weigh(word_grams(examples.reviews["text"])) @ self.wording.weights
        return Signals(self.signal_names, np.column_stack([basic_counts(examples.reviews), wording]))

    def inputs(self, signals: Signals, stars: np.ndarray) -> np.ndarray:
        """Returns what the trees read of a review whose context is neutral."""
        if self.context:
            return self.context.inputs(signals, stars, self.context.context.neutral)
        return np.column_stack([signals.values, stars[:, 0]])

    def finish(self, signals: Signals, stars: np.ndarray) -> np.ndarray:
        return predict(self.trees, self.inputs(signals, stars)).astype(np.float32)


class _Tuning(NamedTuple):
    value: float  # of the selection metric, on held-out products
    settings: str
    ranker: LambdaMartRanker


@dataclass(frozen=True)
class _Problem:
    stack: Stack
    counts: np.ndarray
    grams: list[sparse.csr_array]  # in slices
    relevant: int
    seed: int
    context: Context | None = None

    def tuned(self, rows: np.ndarray) -> _Tuning:
        """Learns from the masked rows. All rows are judged, so that the result can be compared with another mask's."""
        products = self.stack.products
        grades = self.stack.grades
        # An unvoted review lies below every voted one, and has no gain.
        labels = grades if (grades[rows] != UNVOTED).all() else grades - UNVOTED
        label_gains = gains(self.relevant) if labels is grades else [0, *gains(self.relevant)]
        masks = np.split(rows, np.cumsum([piece.shape[0] for piece in self.grams])[:-1])
        tf_idf = TfIdf.fit([piece[mask] for piece, mask in zip(self.grams, masks, strict=True)], norm_power=1)
        words = sparse.vstack([tf_idf.weigh(piece) for piece in self.grams], "csr")
        regression = [words], labels.astype(float), products, rows

        stacked = {penalty: held_out(*regression, penalty)[0] for penalty in PENALTIES}
        penalty = max(stacked, key=lambda penalty: self._value_of(stacked[penalty]))
        columns = np.column_stack([self.counts, stacked[penalty], self.stack.stars[:, 0]])
        if self.context:
            columns = np.column_stack([columns, self.context.values(pa.concat_tables(self.stack.known))])

        def grown(leaves: int, rounds: int, rows: np.ndarray) -> Booster:
            parameters = {"objective": "lambdarank", "label_gain": label_gains, "seed": self.seed}
            shape = {"num_leaves": leaves, "learning_rate": 0.05, "min_data_in_leaf": 30, "feature_fraction": 0.8}
            return grow(parameters | shape, rounds, columns[rows], labels[rows], products[rows])

        folds = folds_of(products)
        scores = {shape: np.zeros(len(labels)) for shape in itertools.product(LEAVES, ROUNDS)}
        for leaves, fold in itertools.product(LEAVES, np.unique(folds)):
            if (others := rows & (folds != fold)).any():
                trees = grown(leaves, max(ROUNDS), others)
                for rounds in ROUNDS:
                    scores[leaves, rounds][folds == fold] = predict(trees, columns[folds == fold], rounds)
        values = {shape: self._value_of(scores[shape]) for shape in scores}
        leaves, rounds = max(values, key=lambda shape: values[shape])
        ranker = LambdaMartRanker(tf_idf, Wording(ridge(*regression, penalty)[0]), grown(leaves, rounds, rows))
        if self.context:
            ranker = replace(ranker, context=ContextTrees(self.context, ranker.trees, (*ranker.signal_names, STARS)))
        settings = f"{rounds} trees of {leaves} leaves, and a ridge penalty of {penalty}"
        return _Tuning(values[leaves, rounds], settings, ranker)

    def _value_of(self, scores: np.ndarray) -> float:
        metrics = self.stack.metrics(scores, self.relevant)
        known = {name: float(np.nanmean(values)) for name, values in metrics.items() if not np.isnan(values).all()}
        return selection_metric(known) if known else 0
