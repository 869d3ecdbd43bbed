"""Does deleting the sentence with most weight lower the prediction more than deleting another of similar length?"""

from collections.abc import Callable

import numpy as np

from model.ragged import starts_of
from model.study.bootstrap import Row, corrected
from model.study.domain import Reviews
from model.study.texts import Texts

MOST_LENGTH_RATIO = 1.25
LEAST_REVIEWS = 20


def deletions(
    predict: Callable[[Texts], np.ndarray], texts: Texts, values: np.ndarray, weights: np.ndarray, most: int
) -> dict[str, np.ndarray]:
    """Returns the reviews that have such a pair of sentences, and how far each deletion lowers their prediction."""
    rows, tops, others = sentence_pairs(texts, weights)[:most].T
    if not len(rows):
        return {"rows": rows, "top": rows, "other": rows}
    chosen = texts.take(rows)
    top, other = (values[rows] - predict(chosen.without(sentences))[:, 0] for sentences in (tops, others))
    return {"rows": rows, "top": top, "other": other}


def sentence_pairs(texts: Texts, weights: np.ndarray) -> np.ndarray:
    """Returns rows of a review, its heaviest sentence and a random other one. The model read both to their end."""
    random = np.random.default_rng(0)
    cuts = starts_of(texts.sentence_counts)[1:]
    sums = np.split(np.add.reduceat(weights, starts_of(texts.sentence_sizes)), cuts)
    pairs = []
    for row, (weight, sizes) in enumerate(zip(sums, np.split(texts.sentence_sizes, cuts), strict=True)):
        is_read = ~np.isnan(weight)
        top = np.where(is_read, weight, -np.inf).argmax()
        # No shorter, or weights that only count tokens would pass.
        is_alike = (sizes >= sizes[top]) & (sizes <= MOST_LENGTH_RATIO * sizes[top])
        others = np.flatnonzero(is_read & is_alike & (np.arange(len(sizes)) != top))
        if len(others):
            pairs.append((row, top, random.choice(others)))
    return np.array(pairs, np.int64).reshape(-1, 3)


def deletion_rows(test: Reviews, by_model: dict[str, dict[str, np.ndarray]]) -> list[Row]:
    """Tests the two deletions' difference for each model. Attention has no sign, so its size is compared too."""
    rows = []
    for model, found in by_model.items():
        if len(found["rows"]) < LEAST_REVIEWS:
            continue
        bootstrap = test.take(found["rows"].astype(np.int64)).bootstrap
        for effect, measure in (("drop", np.positive), ("change", np.abs)):
            top, other = measure(found["top"]), measure(found["other"])
            means = {"top_sentence": float(top.mean()), "random_sentence": float(other.mean()), "reviews": len(top)}
            rows.append({"model": model, "effect": effect} | means | bootstrap.tested(bootstrap.mean(top - other)))
    return corrected(rows)
