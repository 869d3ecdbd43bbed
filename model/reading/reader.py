"""Reads passages from their word vectors, and has the encoder read the doubtful ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from tokenizers import Tokenizer

from model.reading.doubt import is_doubtful
from model.reading.heads import judged
from model.reading.record import STEP, Passages
from model.reading.word_vectors import summed
from model.text.by_word import ByWord
from model.text.split import Spans, split

PASSAGES_AT_ONCE = 8192

Encode = Callable[[Sequence[str]], np.ndarray]


def token_cutter(definition: str) -> ByWord:
    """Cuts passages into the encoder's own tokens, which cover all its languages and any new word.

    `definition` is the content of a tokenizer.json.
    """
    tokenizer = Tokenizer.from_str(definition)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return ByWord(
        lambda words: (cut.ids for cut in tokenizer.encode_batch_fast(words, add_special_tokens=False)), pa.int32()
    )


@dataclass(frozen=True)
class Reader:
    tokenizer: np.ndarray  # the bytes of its definition
    table: np.ndarray  # [vocabulary, VECTOR_SIZE]
    centre: np.ndarray  # what any two reviews have in common for the encoder
    basis: np.ndarray  # [the encoder's size, VECTOR_SIZE]
    heads: np.ndarray
    strangeness: np.ndarray
    quantiles: np.ndarray  # of the doubts

    @cached_property
    def tokens_of(self) -> ByWord:
        return token_cutter(self.tokenizer.tobytes().decode())

    def read(self, documents: pa.Array, share: float, encode: Encode) -> Passages:
        spans = split(documents)
        return self.checked(self.quickly(spans, self.tokens_of(spans.texts(documents))), documents, share, encode)

    def quickly(self, spans: Spans, tokens: pa.ListArray) -> Passages:
        """Reads the passages from their word vectors alone."""
        pieces = []
        for start in range(0, max(1, len(tokens)), PASSAGES_AT_ONCE):
            some = slice(start, start + PASSAGES_AT_ONCE)
            pieces.append(self._judged(summed(tokens[some], self.table), spans.sizes[some]))
        columns = map(np.concatenate, zip(*pieces, strict=True))
        return Passages._make([*spans, *columns, np.zeros(len(tokens), bool)])

    def checked(self, passages: Passages, documents: pa.Array, share: float, encode: Encode) -> Passages:
        """Has the encoder read about that share of the passages, in place. It is not called if none is doubtful."""
        rows = np.flatnonzero(is_doubtful(passages, self.strangeness, self.quantiles, share))
        if len(rows):
            doubtful = passages.take(rows)
            vectors = (encode(doubtful.spans.texts(documents).to_pylist()) - self.centre) @ self.basis
            columns = passages.vectors, passages.sides, passages.tells, passages.chances
            for column, values in zip(columns, self._judged(vectors, doubtful.sizes), strict=True):
                column[rows] = values
            passages.is_encoded[rows] = True
        return passages

    def restored(self, vectors: np.ndarray) -> np.ndarray:
        """Returns stored vectors as the encoder would have them, as nearly as can be."""
        return (STEP * vectors @ self.basis.T + self.centre).astype(np.float32)

    @property
    def side(self) -> np.ndarray:
        """The direction from complaints to praise, among the encoder's vectors."""
        return self.basis @ self.heads[:-1, 0]

    def _judged(self, vectors: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, ...]:
        steps = np.rint(vectors / STEP).clip(-127, 127).astype(np.int8)
        return steps, *(column.astype(np.float32) for column in judged(STEP * steps, sizes, self.heads))
