"""The points of a product's description, and which of them a text touches. It goes by words, whatever the ranker."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from Stemmer import Stemmer

from model.text.passages import passages_to_explain
from model.text.stop_words import is_content_word
from model.text.words import search_words

MOST_POINTS = 200
CHARACTERS_READ = 6000
KEY_WORDS = 3
# A word in more than this share of the catalogue's reviews, or of its descriptions' sentences, marks no point.
COMMON = 0.25
# A word in fewer texts is never common, however small the catalogue.
LEAST_COMMON = 10
STEMMER = Stemmer("english", 0)  # Without a cache of its own


class Point(NamedTuple):
    text: str
    key_words: dict[str, str]  # by stem
    share: float  # of the product's reviews that touch it

    def touched_by(self, stems: dict[str, str]) -> list[str]:
        return [stems[stem] for stem in self.key_words if stem in stems]


@dataclass(frozen=True)
class Usage:
    """Samples of the texts against which a word counts as common or as particular to the product."""

    own_reviews: Sequence[str]
    reviews: Sequence[str]
    descriptions: Sequence[str]


def stems_of(texts: Sequence[str]) -> list[dict[str, str]]:
    """Returns each text's words by their stems. Stems and stop words are English; most other words are unchanged."""
    return [dict(filter(None, map(_with_stem, search_words(text[:CHARACTERS_READ])))) for text in texts]


@lru_cache(maxsize=100_000)
def _with_stem(word: str) -> tuple[str, str] | None:
    plain = word.partition("'")[0]
    return (STEMMER.stemWord(plain), plain) if is_content_word(word) else None


def points_of(title: str | None, description: str | None, usage: Usage) -> list[Point]:
    """Returns the description's sentences that have a key word.

    Key words are the rare words that this product's reviewers use most.
    """
    sentences = list(dict.fromkeys(passage.text for passage in passages_to_explain(None, description, MOST_POINTS)))
    described = [passage.text for text in usage.descriptions for passage in passages_to_explain(None, text)]
    own_stems = stems_of(usage.own_reviews)
    own = _counts(own_stems)
    anywhere: Counter[str] = Counter()
    left_out = set(stems_of([title or ""])[0])  # Naming the product touches nothing.
    for texts in (usage.reviews, described):
        counts = _counts(stems_of(texts))
        left_out |= {stem for stem, count in counts.items() if count >= max(LEAST_COMMON, COMMON * len(texts))}
        anywhere += counts

    def keyness(stem: str) -> float:
        rarity = math.log((len(usage.reviews) + len(described) + 2) / (anywhere[stem] + 1))
        return math.sqrt(own[stem] + 0.1) * rarity**2

    points = []
    for sentence, stems in zip(sentences, stems_of(sentences), strict=True):
        candidates = [stem for stem in stems if stem not in left_out]
        keys = sorted(candidates, key=keyness, reverse=True)[:KEY_WORDS]
        if keys:
            touching = sum(any(stem in review for stem in keys) for review in own_stems)
            points.append(Point(sentence, {stem: stems[stem] for stem in keys}, touching / max(1, len(own_stems))))
    return points


def _counts(texts: list[dict[str, str]]) -> Counter[str]:
    return Counter(stem for stems in texts for stem in stems)
