"""Hand-made features. With the tokens' tf-idf, they are the SVM's six groups."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.signals.counts import PRIOR_WORDS
from model.study.lexicons import Lexicon
from model.study.texts import Texts

GROUPS = ("length", "emotion", "sentiment", "readability", "linguistic", "token")
# One more group, which only the ablations read. The models that are compared read text alone.
CONTEXT = "context"
MARKS = {
    "numbers": r"\d+",
    "exclamations": "!",
    "questions": r"\?",
    "commas": ",",
    "brackets": r"\(",
    "shouted words": r"\p{Lu}{3,}",
}
# Run-on text would otherwise get grades in the hundreds.
LONGEST_WORD = 20


class Measures(NamedTuple):
    names: np.ndarray
    groups: np.ndarray
    values: np.ndarray  # [reviews, features]


class Features:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._measured: WeakKeyDictionary[Texts, Measures] = WeakKeyDictionary()

    def of(self, texts: Texts) -> Measures:
        if texts not in self._measured:
            self._measured[texts] = self._measure(texts)
        return self._measured[texts]

    def _measure(self, texts: Texts) -> Measures:
        """Computes the features. Counts become rates, so that only the group `length` tells a review's length."""
        tokens = texts.sizes + PRIOR_WORDS
        valences = np.array([self.lexicon.valences.get(word, 0) for word in texts.words.to_pylist()])
        written_words = _count(texts.written, r"\S+")
        marks = {name: _count(texts.written, mark) / (written_words + PRIOR_WORDS) for name, mark in MARKS.items()}
        own = {
            "length": {
                "characters": np.log1p(pc.utf8_length(texts.written).to_numpy()),
                "words": np.log1p(written_words),
                "sentences": np.log1p(texts.sentence_counts),
                "lines": np.log1p(_count(texts.written, r"\n+")),
            },
            "sentiment": {
                "mean valence": texts.counts @ valences / tokens,
                "strength of valence": texts.counts @ np.abs(valences) / tokens,
            },
            "readability": _readability(texts),
            "linguistic": marks | {"distinct words": np.diff(texts.counts.indptr) / texts.sizes.clip(1)},
        }
        rates = (texts.counts @ self.lexicon.members(texts.words)).toarray() / tokens[:, None].astype(np.float32)
        columns = [(name, group, values) for group, named in own.items() for name, values in named.items()]
        names, groups, values = zip(*columns, strict=True)
        return Measures(
            np.array([*names, *self.lexicon.names]),
            np.array([*groups, *(category.group for category in self.lexicon.categories)]),
            np.hstack([np.array(values, np.float32).T, rates]),
        )


def _readability(texts: Texts) -> dict[str, np.ndarray]:
    """Applies the usual readability formulas for English. A syllable is a run of vowels, less a silent final e."""
    is_word = _count(texts.words, r"\pL") > 0
    letters = _count(texts.words, r"\pL").clip(max=LONGEST_WORD)
    vowel_runs = _count(texts.words, "[aeiouy]+") - _count(texts.words, "[^aeiouyl]e$")
    syllables = is_word * vowel_runs.clip(1, LONGEST_WORD // 2)
    words = (texts.counts @ is_word).clip(1)
    sentence = words / texts.sentence_counts.clip(1)
    word, beats, hard = (texts.counts @ values / words for values in (letters, syllables, syllables >= 3))
    return {
        "sentence length": sentence,
        "word length": word,
        "Flesch reading ease": 206.835 - 1.015 * sentence - 84.6 * beats,
        "Flesch-Kincaid grade": 0.39 * sentence + 11.8 * beats - 15.59,
        "Gunning fog": 0.4 * (sentence + 100 * hard),
        "automated readability index": 4.71 * word + 0.5 * sentence - 21.43,
    }


def _count(texts: pa.Array, pattern: str) -> np.ndarray:
    return pc.count_substring_regex(texts, pattern).to_numpy()
