"""The baseline that a shop could train in a minute: LambdaMART on counts, stars and a stacked tf-idf score.

The ridge penalty, the leaves and the rounds are tuned by cross-validation over the training products.
"""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from model.examples import Examples, TrainingData
from model.metrics.dev import selection_metric
from model.metrics.evaluation import list_metrics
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
    uses_photos = False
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
        tf_idf = TfIdf.fit(grams, norm_power=1)
        words = sparse.vstack([tf_idf.weigh(piece) for piece in grams], "csr")
        labels, products = stack.grades, stack.products
        problem = [words], labels.astype(float), products, np.ones(len(labels), bool)

        def selection_metric_of(scores: np.ndarray) -> float:
            metrics = list_metrics(products, labels, scores, products.max() + 1, data.relevant)
            return selection_metric({metric: float(np.nan_to_num(values).mean()) for metric, values in metrics.items()})

        stacked = {penalty: held_out(*problem, penalty)[0] for penalty in PENALTIES}
        penalty = max(stacked, key=lambda penalty: selection_metric_of(stacked[penalty]))
        columns = np.column_stack([np.concatenate(counts), stacked[penalty], stack.stars[:, 0]])

        def grown(leaves: int, rounds: int, rows: Any) -> Booster:
            parameters = {
                "objective": "lambdarank",
                "label_gain": gains(data.relevant),
                "seed": hyperparameters.training.seed,
            }
            shape = {"num_leaves": leaves, "learning_rate": 0.05, "min_data_in_leaf": 30, "feature_fraction": 0.8}
            return grow(parameters | shape, rounds, columns[rows], labels[rows], products[rows])

        folds = folds_of(products)
        scores = {shape: np.zeros(len(labels)) for shape in itertools.product(LEAVES, ROUNDS)}
        for leaves, fold in itertools.product(LEAVES, np.unique(folds) if folds.any() else []):
            trees = grown(leaves, max(ROUNDS), folds != fold)
            for rounds in ROUNDS:
                scores[leaves, rounds][folds == fold] = predict(trees, columns[folds == fold], rounds)
        leaves, rounds = max(scores, key=lambda shape: selection_metric_of(scores[shape]))
        log.info("train: tuned to %d trees of %d leaves, and a ridge penalty of %d", rounds, leaves, penalty)
        trees = grown(leaves, rounds, slice(None))
        if not trees.feature_importance().any():
            log.warning("train: lambdamart found too little to learn from, and scores all alike. Rank with ranker=auto")
        return cls(tf_idf, Wording(ridge(*problem, penalty)[0]), trees)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(
            load_arrays(TfIdf, folder / "words.safetensors"),
            load_arrays(Wording, folder / "wording.safetensors"),
            load_trees(folder / "trees.txt"),
        )

    def save(self, folder: Path) -> None:
        save_arrays(self.tf_idf, folder / "words.safetensors")
        save_arrays(self.wording, folder / "wording.safetensors")
        save_trees(self.trees, folder / "trees.txt")

    def signals(self, examples: Examples) -> Signals:
        wording = self.tf_idf.weigh(word_grams(examples.reviews["text"])) @ self.wording.weights
        return Signals(self.signal_names, np.column_stack([basic_counts(examples.reviews), wording]))

    def finish(self, signals: Signals, stars: np.ndarray) -> np.ndarray:
        return predict(self.trees, np.column_stack([signals.values, stars[:, 0]])).astype(np.float32)
