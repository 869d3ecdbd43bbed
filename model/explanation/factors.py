"""The score of a ranker with trees, split exactly by kind of signal: its linear terms, and TreeSHAP for its trees."""

from collections.abc import Sequence

import numpy as np

from model.explanation.reasons import BASE
from model.plus.experts import LOGIT_SCALE
from model.plus.reading import NAMES
from model.plus.vocabulary import VOCABULARY_NAMES
from model.rankers.lambdamart import LambdaMartRanker
from model.rankers.plus import PlusRanker
from model.signals.counts import BASIC_NAMES
from model.signals.stars import STAR_NAMES, star_columns
from model.signals.trees import contributions

# Any other column counts marks, capitals or the like, and is style.
KINDS = {
    "length": ("length", "words", "sentences"),
    "layout": ("lines", "paragraphs", "bullets", "markup", "links", "line length", "first line's length"),
    "vocabulary": VOCABULARY_NAMES[:5],
    "description": VOCABULARY_NAMES[5:],
    "stars": STAR_NAMES,
    **{name: (name,) for name in ("photos", "topic", "wording", "matching", BASE)},
}
KIND_OF = {name: kind for kind, names in KINDS.items() for name in names}


def plus_factors(ranker: PlusRanker, signals: np.ndarray, stars: np.ndarray) -> dict[str, np.ndarray]:
    experts, weights = ranker.experts, ranker.experts.weights
    columns = np.column_stack([star_columns(stars), signals[:, :-3]])
    names = [*STAR_NAMES, *NAMES]
    names += ["topic"] * (columns.shape[1] - len(names)) + ["wording"]
    scaled, linear = experts.scaling(columns), experts.linear(signals[:, :-1], columns)
    total = np.zeros((len(columns), len(names) + 1))
    for expert, scale in enumerate((1, LOGIT_SCALE)):
        terms = np.column_stack([scaled * weights.dense[expert], signals[:, expert - 3]])
        of_trees = contributions(experts.trees[expert], np.column_stack([columns, linear[expert]])) / scale
        # The trees' last column is the sum of the terms, so its credit goes to those that pushed the same way.
        of_sum, of_trees[:, -2] = of_trees[:, -2:-1].copy(), 0
        pushes = np.abs(terms) * np.where(terms * of_sum > 0, 1, 1e-6) + 1e-30
        of_trees[:, :-1] += terms + of_sum * pushes / pushes.sum(1, keepdims=True)
        total += weights.shares[expert] * of_trees
    total[:, -1] += ranker.matching_weight * ranker.matching_mean - weights.average
    matching = ranker.matching_weight * (signals[:, -1] - ranker.matching_mean)
    return _by_kind([*names, BASE, "matching"], np.column_stack([total, matching]))


def lambdamart_factors(ranker: LambdaMartRanker, signals: np.ndarray, stars: np.ndarray) -> dict[str, np.ndarray]:
    shares = contributions(ranker.trees, np.column_stack([signals, stars[:, 0]]))
    return _by_kind([*BASIC_NAMES, "wording", "stars", BASE], shares)


def _by_kind(names: Sequence[str], shares: np.ndarray) -> dict[str, np.ndarray]:
    kinds = np.array([KIND_OF.get(name, "style") for name in names])
    return {kind: shares[:, kinds == kind].sum(1) for kind in dict.fromkeys(kinds.tolist())}
