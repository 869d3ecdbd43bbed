"""Which words, pairs and triples of words a catalogue's reviews use. They are stored as hashes, never as text."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from model.hash_index import HashIndex
from model.junk.repeats import without_repeats
from model.text.documents import own_words
from model.text.sentences import PHRASE
from model.text.words import hashes_of, words_of

# Bounds what one review adds.
CHARACTERS = 2000
# Texts that open or close with the same words count once, or junk under many products would make itself look usual.
SAME_WORDS = 20
# A phrase or a triple of words is stock wording if this many texts have it, and this share of all.
LEAST_STOCK_TEXTS = 6
LEAST_STOCK_SHARE = 0.002
# A stock phrase has from two to this many words.
PHRASE_WORDS = 7
MIXER = np.uint64(0x9E3779B97F4A7C15)


def runs_of(hashes: np.ndarray, size: int) -> np.ndarray:
    """Returns a hash of each run of `size` neighbouring words."""
    count = max(0, len(hashes) - size + 1)
    runs = hashes[:count]
    for place in range(1, size):
        runs = runs * MIXER + hashes[place : place + count]
    return runs


def phrase_hash(phrase: str) -> int:
    """Returns a hash of the phrase's words. Numbers make no difference."""
    return zlib.crc32(" ".join(["0" if word.isdigit() else word for word in words_of(phrase)]).encode())


@dataclass(frozen=True)
class Statistics:
    """Each array of hashes is sorted. What only one text has is left out."""

    texts: int
    tokens: int  # words in all those texts
    words: np.ndarray
    word_texts: np.ndarray  # how many texts have each word
    word_uses: np.ndarray  # how often each occurs in all
    pairs: np.ndarray
    pair_uses: np.ndarray
    stock_triples: np.ndarray
    stock_phrases: np.ndarray

    @classmethod
    def fit(cls, documents: Iterable[str]) -> Self:
        texts = [np.zeros(0, np.uint64)]
        phrases = [np.zeros(0, np.uint64)]
        ends: set[tuple[str, ...]] = set()
        for document in documents:
            content = without_repeats(own_words(document[:CHARACTERS]))
            words = words_of(content)
            own_ends = {words[:SAME_WORDS], words[-SAME_WORDS:]}
            if not own_ends & ends:
                texts.append(hashes_of(words))
                short = [phrase for phrase in PHRASE.findall(content) if 0 < phrase.strip().count(" ") < PHRASE_WORDS]
                phrases.append(np.fromiter(map(phrase_hash, short), np.uint64))
            ends |= own_ends

        tokens = np.concatenate(texts)
        word_hashes, word_texts = _shared(texts, least=2)
        pairs = [runs_of(text, 2) for text in texts]
        pair_hashes, _ = _shared(pairs, least=2)
        least_stock = max(LEAST_STOCK_TEXTS, round(LEAST_STOCK_SHARE * len(texts)))
        stock_triples, _ = _shared([runs_of(text, 3) for text in texts], least_stock)
        return cls(
            texts=len(texts) - 1,
            tokens=len(tokens),
            words=word_hashes,
            word_texts=word_texts,
            word_uses=_uses(word_hashes, tokens),
            pairs=pair_hashes,
            pair_uses=_uses(pair_hashes, np.concatenate(pairs)),
            stock_triples=stock_triples,
            stock_phrases=_shared(phrases, least_stock)[0],
        )

    def texts_with(self, words: np.ndarray) -> np.ndarray:
        return _looked_up(self._words, self.word_texts, words)

    def uses_of_words(self, words: np.ndarray) -> np.ndarray:
        return _looked_up(self._words, self.word_uses, words)

    def uses_of_pairs(self, pairs: np.ndarray) -> np.ndarray:
        return _looked_up(self._pairs, self.pair_uses, pairs)

    def is_stock_phrase(self, phrase: str) -> bool:
        return phrase_hash(phrase) in self._stock_phrases

    def is_stock(self, triples: np.ndarray) -> np.ndarray:
        return self._stock_triples.holds(triples)

    @cached_property
    def _words(self) -> HashIndex:
        return HashIndex(self.words)

    @cached_property
    def _pairs(self) -> HashIndex:
        return HashIndex(self.pairs)

    @cached_property
    def _stock_triples(self) -> HashIndex:
        return HashIndex(self.stock_triples)

    @cached_property
    def _stock_phrases(self) -> set[int]:
        return set(self.stock_phrases.tolist())


def _shared(texts: list[np.ndarray], least: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the hashes that at least `least` texts have, and how many have each."""
    distinct = [np.fromiter(set(text.tolist()), np.uint64) for text in texts]
    hashes, counts = np.unique(np.concatenate(distinct), return_counts=True)
    return hashes[counts >= least], counts[counts >= least].astype(np.int32)


def _uses(wanted: np.ndarray, occurrences: np.ndarray) -> np.ndarray:
    return np.bincount(HashIndex(wanted).places_of(occurrences) + 1, minlength=len(wanted) + 1)[1:].astype(np.int32)


def _looked_up(index: HashIndex, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Returns the value of each wanted hash, or 0 for one that is absent."""
    places = index.places_of(wanted)
    return values[places] * (places >= 0) if len(values) else np.zeros(len(wanted), np.int32)
