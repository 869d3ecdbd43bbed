"""Cuts a review into passages that can be quoted, and passages into terms."""

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from model.junk.own_words import own_words
from model.junk.words import UNSPACED_RUN, sentences_in, spaced
from model.ragged import owners_of

CHARACTERS_READ = 4000
LEAST_CHARACTERS = 6
MOST_CHARACTERS = 220
LEAST_CLAUSE = 30
CLAUSE_END = re.compile(r"[,;:]\s+|\s[-–—]+\s|[，；、]")
SPACE = re.compile(r"\s+")
# The mark of a list's item, or a forum's formatting, at either end of a passage.
OPENING_DECORATION = re.compile(r"^(?:[\s\-–+*•·>~=]|\[/?[\w*]{1,7}\]|\d{1,2}[.)]\s)+")
DECORATION = re.compile(OPENING_DECORATION.pattern + r"|(?<=\S)\s*+(?:\[/?[\w*]{1,7}\]\s*+)++$")
QUOTATION_MARK = re.compile(r"['’](?:(?<!\w.)|(?![a-z]))")
# A word's opening stands for all its forms. A Korean character is a whole syllable.
STEM_CHARACTERS = 6
KOREAN_STEM_CHARACTERS = 2


def passages_of(document: str) -> list[str]:
    """Returns the reviewer's own sentences, each once and exactly as written. Long ones are split.

    One with a link is left out, so that no quote carries a link onto a shop's page.
    """
    sentences = sentences_in(own_words(document[: 2 * CHARACTERS_READ])[:CHARACTERS_READ])
    if len(document) > CHARACTERS_READ:
        sentences = sentences[:-1] or sentences  # The last one may be cut short.
    pieces = (_undecorated(piece) for sentence in sentences for piece in _pieces(sentence.strip()))
    return list(dict.fromkeys(piece for piece in pieces if len(piece) >= LEAST_CHARACTERS and "://" not in piece))


def _undecorated(piece: str) -> str:
    return (DECORATION if "]" in piece else OPENING_DECORATION).sub("", piece).strip()


def _pieces(sentence: str) -> Iterator[str]:
    """Halves a long sentence at the end of a clause, or else at a space, until its pieces are short enough."""
    if len(sentence) <= MOST_CHARACTERS:
        yield sentence
        return
    middle = len(sentence) // 2
    inner = LEAST_CLAUSE, len(sentence) - LEAST_CLAUSE
    ends = [found.end() for found in CLAUSE_END.finditer(sentence, *inner)]
    ends = ends or [found.end() for found in SPACE.finditer(sentence, *inner)]
    cut = min(ends, key=lambda end: abs(end - middle), default=middle)
    yield from _pieces(sentence[:cut])
    yield from _pieces(sentence[cut:])


def words_in(passage: str) -> list[str]:
    """Chinese and Japanese have no spaces, so every two neighbouring characters count as a word."""
    passage = QUOTATION_MARK.sub(" ", passage)
    if not passage.isascii():
        passage = UNSPACED_RUN.sub(lambda run: f" {' '.join(map(''.join, pairwise(run[0])))} ", passage)
    return spaced(passage).split()


@lru_cache(maxsize=2**17)
def term_of(word: str) -> int:
    """Returns the hash of a word's stem."""
    size = KOREAN_STEM_CHARACTERS if "가" <= word[0] <= "힣" else STEM_CHARACTERS
    return zlib.crc32(word.lower().replace("’", "'")[:size].encode())


class Terms(NamedTuple):
    """The terms of some passages, end to end."""

    hashes: np.ndarray
    owners: np.ndarray  # the passage of each
    passages: int

    @classmethod
    def of(cls, passages: Sequence[str]) -> Self:
        words = [words_in(passage) for passage in passages]
        hashes = np.fromiter(map(term_of, chain.from_iterable(words)), np.uint64)
        return cls(hashes, owners_of(np.array([len(own) for own in words], int)), len(passages))

    def with_pairs(self) -> Self:
        """Adds each pair of neighbouring terms, so that "not good" differs from "good"."""
        is_pair = self.owners[1:] == self.owners[:-1]
        pairs = (self.hashes[:-1] << np.uint64(32) | self.hashes[1:])[is_pair]
        owners = np.concatenate([self.owners, self.owners[1:][is_pair]])
        return type(self)(np.concatenate([self.hashes, pairs]), owners, self.passages)

    def frequent(self, least: int, most: int) -> np.ndarray:
        """Returns the sorted hashes of up to `most` of the commonest terms that occur `least` times or more."""
        hashes, counts = np.unique(self.hashes, return_counts=True)
        order = np.argsort(-counts, kind="stable")[:most]
        return np.sort(hashes[order[counts[order] >= least]])

    def matrix(self, vocabulary: np.ndarray) -> sparse.csr_array:
        """Returns [passages, vocabulary], with 1 where a passage has a term."""
        columns = pc.index_in(self.hashes, pa.array(vocabulary, pa.uint64())).fill_null(-1).to_numpy()
        is_known = columns >= 0
        cells = self.owners[is_known], columns[is_known]
        found = sparse.csr_array((np.ones(is_known.sum(), np.float32), cells), (self.passages, len(vocabulary)))
        found.data[:] = 1
        return found
