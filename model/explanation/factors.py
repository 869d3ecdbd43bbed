"""The score of a ranker with trees, split exactly by kind of signal: its linear terms, and TreeSHAP for its trees."""

from collections.abc import Sequence

import numpy as np

from model.explanation.reasons import BASE
from model.plus.experts import LOGIT_SCALE, WORDING
from model.plus.reading import NAMES
from model.plus.vocabulary import VOCABULARY_NAMES
from model.rankers.lambdamart import LambdaMartRanker
from model.rankers.plus import PlusRanker
from model.signals.record import Signals
from model.signals.stars import STAR_NAMES
from model.signals.trees import contributions

# Any other column counts marks, capitals or the like, and is style.
KINDS = {
    "length": ("length", "words", "sentences"),
    "layout": ("lines", "paragraphs", "bullets", "markup", "links", "line length", "first line's length"),
    "vocabulary": VOCABULARY_NAMES[:5],
    "description": VOCABULARY_NAMES[5:],
    "stars": STAR_NAMES,
    **{name: (name,) for name in ("photos", "topic", "wording", BASE)},
}
KIND_OF = {name: kind for kind, names in KINDS.items() for name in names}


def plus_factors(ranker: PlusRanker, signals: Signals, stars: np.ndarray) -> dict[str, np.ndarray]:
    """Returns what each kind of signal adds to each review's score."""
    experts = ranker.experts
    weights = experts.weights
    columns = experts.inputs(signals, stars)
    scaled = experts.scaling(columns)
    linear = experts.linear(signals, columns)

    shares = np.zeros((len(columns), columns.shape[1] + 1))  # of each column, and then of the wording
    base = np.full(len(columns), -weights.average)
    for expert, scale in enumerate((1, LOGIT_SCALE)):
        terms = np.column_stack([scaled * weights.dense[expert], signals[WORDING[expert]]])
        of_trees = contributions(experts.trees[expert], np.column_stack([columns, linear[expert]])) / scale
        of_columns, of_sum, of_base = np.hsplit(of_trees, [columns.shape[1], columns.shape[1] + 1])
        # The trees also read the sum of the linear terms. Its credit goes to the terms that pushed the same way.
        pushes = np.abs(terms) * np.where(terms * of_sum > 0, 1, 1e-6) + 1e-30
        own = terms + of_sum * pushes / pushes.sum(1, keepdims=True)
        own[:, : columns.shape[1]] += of_columns
        shares += weights.shares[expert] * own
        base += weights.shares[expert] * of_base.ravel()

    dense = [name if name in NAMES else "topic" for name in experts.dense_names]
    factors = _by_kind([*STAR_NAMES, *dense, "wording", BASE], np.column_stack([shares, base]))
    return factors | {kind: factors.get(kind, 0) + term for kind, term in ranker.added_terms(signals).items()}


def lambdamart_factors(ranker: LambdaMartRanker, signals: Signals, stars: np.ndarray) -> dict[str, np.ndarray]:
    """Returns what each kind of signal adds to each review's score."""
    shares = contributions(ranker.trees, ranker.inputs(signals, stars))
    # Its neutral context is the same for every review.
    return _by_kind([*signals.names, "stars", *[BASE] * (shares.shape[1] - len(signals.names) - 1)], shares)


def _by_kind(names: Sequence[str], shares: np.ndarray) -> dict[str, np.ndarray]:
    kinds = np.array([KIND_OF.get(name, "style") for name in names])
    return {kind: shares[:, kinds == kind].sum(1) for kind in dict.fromkeys(kinds.tolist())}
