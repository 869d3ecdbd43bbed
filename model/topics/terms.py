"""The terms of passages: the hashes of their words' stems."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from model.text.by_word import ByWord
from model.text.words import words_as_written

# A word's opening stands for all its forms. A Korean character is a whole syllable.
STEM_CHARACTERS = 6
KOREAN_STEM_CHARACTERS = 2


@lru_cache(maxsize=2**17)
def term_of(word: str) -> int:
    """Returns the hash of a word's stem."""
    size = KOREAN_STEM_CHARACTERS if "가" <= word[0] <= "힣" else STEM_CHARACTERS
    return zlib.crc32(word.lower().replace("’", "'")[:size].encode())


_terms_in = ByWord(lambda words: (list(map(term_of, words_as_written(word))) for word in words), pa.uint64())


class Terms(NamedTuple):
    """The terms of some passages, end to end."""

    hashes: np.ndarray
    owners: np.ndarray  # the passage of each
    passages: int

    @classmethod
    def of(cls, passages: pa.Array | Sequence[str]) -> Self:
        terms = _terms_in(pa.array(passages, pa.string()))
        return cls(terms.flatten().to_numpy(), pc.list_parent_indices(terms).to_numpy(), len(passages))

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
