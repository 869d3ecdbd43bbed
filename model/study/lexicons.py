"""Categories of words: VADER's and Empath's, English word classes, and those of the user's files."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from model.keys import fingerprint

# The SVM reads the first three. Topics are only described and weighed.
Group = Literal["emotion", "sentiment", "linguistic", "topic"]

STRONG_VALENCE = 2  # of VADER's 4
EMPATH_EMOTIONS = (
    "affection anger anticipation cheerfulness contentment disappointment disgust envy exasperation fear hate horror "
    "irritability joy love lust nervousness optimism pride rage sadness shame suffering surprise sympathy timidity "
    "torment trust zest"
)
EMPATH_SENTIMENTS = "positive_emotion negative_emotion"
WORD_CLASSES = {
    "first person": "i me my mine myself we us our ours i'm i've i'd i'll we're we've",
    "second person": "you your yours yourself you're you've you'd you'll",
    "third person": "he him his she her hers they them their theirs he's she's they're",
    "articles": "a an the",
    "prepositions": "of in on at to for with from by about into over under after before between through without",
    "conjunctions": "and or so because since if when while unless",
    "contrast": "but however although though yet whereas despite except",
    "negation": "no not never none nothing nor cannot can't don't doesn't didn't isn't wasn't won't aren't wouldn't",
    "modal verbs": "can could may might must shall should will would",
    "comparison": "than more less most least better worse best worst compared versus vs similar unlike",
    "hedges": "maybe perhaps probably possibly seems seemed apparently somewhat guess suppose",
    "intensifiers": "very really extremely totally absolutely completely highly super too",
    "past tense": "was were had did been went got came made took",
}


class Category(NamedTuple):
    name: str  # lexicon:category
    group: Group
    words: frozenset[str]


class Lexicon:
    def __init__(self, added: Iterable[Category] = ()) -> None:
        from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

        self.valences: dict[str, float] = SentimentIntensityAnalyzer().lexicon
        self.categories = [*_vader(self.valences), *_empath(), *_word_classes(), *added]
        self.names = [category.name for category in self.categories]
        self.id = fingerprint([(name, group, sorted(words)) for name, group, words in self.categories], self.valences)
        self._words = pa.array([word for category in self.categories for word in category.words])
        self._owners = np.repeat(np.arange(len(self.names)), [len(category.words) for category in self.categories])

    def members(self, words: pa.Array) -> sparse.csr_array:
        """Returns a [words, categories] matrix of which categories hold each word. The words must be distinct."""
        rows = pc.index_in(self._words, words).fill_null(-1).to_numpy()
        found = rows >= 0
        return sparse.csr_array(
            (np.ones(found.sum(), np.float32), (rows[found], self._owners[found])), (len(words), len(self.names))
        )


def _vader(valences: dict[str, float]) -> Iterator[Category]:
    for name, sign in (("positive", 1), ("negative", -1)):
        words = {word for word, valence in valences.items() if sign * valence > 0}
        strong = {word for word in words if abs(valences[word]) >= STRONG_VALENCE}
        yield Category(f"vader:strongly {name}", "sentiment", frozenset(strong))
        yield Category(f"vader:mildly {name}", "sentiment", frozenset(words - strong))


def _empath() -> Iterator[Category]:
    from empath import Empath

    groups: dict[str, Group] = dict.fromkeys(EMPATH_EMOTIONS.split(), "emotion")
    groups.update(dict.fromkeys(EMPATH_SENTIMENTS.split(), "sentiment"))
    for name, words in sorted(Empath().cats.items()):
        yield Category(f"empath:{name}", groups.get(name, "topic"), frozenset(words))


def _word_classes() -> Iterator[Category]:
    return (Category(f"grammar:{name}", "linguistic", frozenset(words.split())) for name, words in WORD_CLASSES.items())
