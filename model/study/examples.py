"""The words and the test reviews that the page shows. They are stored nowhere else."""

import numpy as np

from model.ragged import starts_of
from model.study.bootstrap import Row
from model.study.domain import Reviews
from model.study.weights import Weights

SHORTEST, LONGEST = 15, 90  # tokens
WORDS_LISTED = 15


def listed_words(by_model: dict[str, dict[str, Row]]) -> dict[tuple[str, str], list[str]]:
    """Returns, by model, the words that it attends to most, or for tf-idf those that move its prediction most."""
    lists = {}
    for model, words in by_model.items():
        orders = [("raises", "mean", 1), ("lowers", "mean", -1)] if model == "tfidf" else [("attends", "lift", 1)]
        for verb, column, sign in orders:
            ranked = sorted((-sign * found[column], word) for word, found in words.items())
            lists[model, verb] = [word for worth, word in ranked[:WORDS_LISTED] if worth < 0]
    return lists


def examples(test: Reviews, values: np.ndarray, by_model: dict[str, Weights]) -> list[Row]:
    """Returns the reviews to show: the highest and lowest predicted, and the worst miss, among the short ones."""
    sizes = test.texts.sizes
    fitting = np.flatnonzero((sizes >= SHORTEST) & (sizes <= LONGEST))
    rows = fitting if len(fitting) else np.arange(len(test))
    orders = {"highest": values, "lowest": -values, "miss": np.abs(values - test["value"])}
    chosen = {int(rows[order[rows].argmax()]): why for why, order in reversed(orders.items())}
    shown = []
    for row, why in reversed(chosen.items()):
        start = starts_of(sizes)[row]
        end = start + min(sizes[row], LONGEST)
        weights = {}
        for model, found in by_model.items():
            own = np.nan_to_num(found.raw[start:end])
            weights[model] = (own / (np.abs(own).max() or 1)).tolist()
        facts = test.facts.slice(row, 1).to_pylist()[0]
        tokens = test.texts.tokens[start:end].to_pylist()
        shown.append(facts | {"why": why, "predicted": float(values[row]), "tokens": tokens, "weights": weights})
    return shown
