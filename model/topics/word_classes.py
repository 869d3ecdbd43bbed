"""Tells the words that can name a topic from the rest, as taught by words.txt. No tagger is needed.

The list is model-labelled. A multilingual encoder gives a translation nearly the same vector, so it also serves the
languages that it lacks.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache

import numpy as np
from scipy import sparse

from model.reading.reader import Encode
from model.text.word_lists import sections_of

# The others are only looked up. More would take the encoder longer, and teach little.
MOST_TAUGHT = 4000
NEIGHBOURS = 8
TEMPERATURE = 0.04
# The commonest words, by whose company the others are judged.
CONTEXT_WORDS = 200
WEIGHT_OF_UNLISTED = 0.2


class WordClass(IntEnum):
    THING = 0  # a part or a property: "battery", "fit"
    TRAIT = 1  # It points to one: "sweet", "soft".
    FAULT = 2  # It complains of one: "pricey", "leaks".
    GOODS = 3  # a kind of product
    MEASURE = 4  # It may point to one, but can name none: "small", "delicious".
    VAGUE = 5  # a verdict, a person, a shop, or a word that could be said of anything
    FUNCTION = 6


# By the opening of one of `words.PHRASE`.
CLASS_OF_PHRASE = dict.fromkeys(("easy to", "ease of"), WordClass.THING) | dict.fromkeys(
    ("hard to", "difficult to"), WordClass.FAULT
)


def may_name_a_topic(word: str) -> bool:
    """True for any word that is not listed."""
    return listed_words().get(word, WordClass.THING) <= WordClass.FAULT


@cache
def listed_words() -> dict[str, WordClass]:
    sections = sections_of(__package__, "words.txt")
    return {word: WordClass[name.upper()] for name, words in sections.items() for _, word in words}


def taught_words() -> dict[str, WordClass]:
    return dict(list(listed_words().items())[:: 1 + len(listed_words()) // MOST_TAUGHT])


class Classifier:
    """The mean of a logistic regression and of a vote among the nearest listed words."""

    def __init__(self, encode: Encode) -> None:
        from sklearn.linear_model import LogisticRegression

        listed = taught_words()
        self._vectors = encode(list(listed))
        self._classes = np.eye(len(WordClass))[list(listed.values())]
        self._regression = LogisticRegression(C=10, max_iter=100, tol=1e-3).fit(self._vectors, list(listed.values()))

    def chances(self, words: Sequence[str], vectors: np.ndarray) -> np.ndarray:
        """Returns [words, classes]. A listed word has its own class."""
        cosines = vectors @ self._vectors.T
        nearest = np.argpartition(-cosines, NEIGHBOURS)[:, :NEIGHBOURS]
        weights = np.exp((np.take_along_axis(cosines, nearest, 1) - 1) / TEMPERATURE, dtype=float)
        votes = np.einsum("wn,wnc->wc", weights / weights.sum(1, keepdims=True), self._classes[nearest])
        chances = (votes + self._regression.predict_proba(vectors)) / 2
        for row, word in enumerate(words):
            if (own := listed_words().get(word, CLASS_OF_PHRASE.get(word.rpartition(" ")[0]))) is not None:
                chances[row] = np.eye(len(WordClass))[own]
        return chances


def by_neighbours(chances: np.ndarray, is_listed: np.ndarray, places: np.ndarray, has_next: np.ndarray) -> np.ndarray:
    """Corrects the chances of unlisted words by the words beside them in this shop: a noun follows "the".

    `places` holds a running text, as rows of `chances` or -1. The commonest words have the first rows.
    """
    from sklearn.linear_model import LogisticRegression

    classes = chances.argmax(1)
    if len(np.unique(classes)) < len(WordClass):
        return chances
    kinds = np.where((places >= 0) & (places < CONTEXT_WORDS), places, CONTEXT_WORDS)
    before = np.where(np.roll(has_next, 1), np.roll(kinds, 1), CONTEXT_WORDS + 1)
    behind = np.where(has_next, np.roll(kinds, -1), CONTEXT_WORDS + 1) + CONTEXT_WORDS + 2
    cells = np.tile(places[places >= 0], 2), np.append(before[places >= 0], behind[places >= 0])
    counts = sparse.csr_array((np.ones(len(cells[0])), cells), (len(chances), 2 * CONTEXT_WORDS + 4))
    company = sparse.csr_array(counts / (counts.sum(1)[:, None] + 2)).sqrt()
    weights = np.where(is_listed, 1, WEIGHT_OF_UNLISTED)
    found = LogisticRegression(C=10, max_iter=200, tol=1e-3).fit(company, classes, weights).predict_proba(company)
    both = chances * found / np.average(found, 0, weights)
    return np.where(is_listed[:, None], chances, both / both.sum(1, keepdims=True))
