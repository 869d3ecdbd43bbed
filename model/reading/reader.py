"""Reads passages from their word vectors, and has the encoder read the doubtful ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from tokenizers import Tokenizer

from model.reading.doubt import is_doubtful
from model.reading.heads import judged
from model.reading.record import STEP, VECTOR_SIZE, Passages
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
        return self.read_at(split(documents), documents, share, encode)

    def read_at(self, spans: Spans, documents: pa.Array, share: float, encode: Encode) -> Passages:
        if share == 1:  # No word vector would stay, so the tokenizer need not be loaded.
            unread = self.judged(Spans._make(map(np.array, spans)), np.zeros((len(spans.owners), VECTOR_SIZE), np.int8))
        else:
            unread = self.quickly(spans, self.tokens_of(spans.texts(documents)))
        return self.checked(unread, documents, share, encode)

    def quickly(self, spans: Spans, tokens: pa.ListArray) -> Passages:
        """Reads the passages from their word vectors alone."""
        pieces = []
        for start in range(0, max(1, len(tokens)), PASSAGES_AT_ONCE):
            some = slice(start, start + PASSAGES_AT_ONCE)
            pieces.append(
                self.judged(Spans._make(one[some] for one in spans), _steps(summed(tokens[some], self.table)))
            )
        return Passages.joined(pieces)

    def checked(self, passages: Passages, documents: pa.Array, share: float, encode: Encode) -> Passages:
        """Has the encoder read about that share of the passages, in place. It is not called if none is doubtful."""
        rows = np.flatnonzero(is_doubtful(passages, self.strangeness, self.quantiles, share))
        if len(rows):
            spans = passages.spans.take(rows)
            found = self.judged(spans, self.steps_of(encode(spans.texts(documents).to_pylist())))
            for column, values in zip(passages, found, strict=True):
                column[rows] = values
            passages.is_encoded[rows] = True
        return passages

    def steps_of(self, encoded: np.ndarray) -> np.ndarray:
        """Returns the encoder's vectors as a passage stores them."""
        return _steps((encoded - self.centre) @ self.basis)

    def judged(self, spans: Spans, steps: np.ndarray) -> Passages:
        found = (column.astype(np.float32) for column in judged(STEP * steps, spans.sizes, self.heads))
        return Passages._make([*spans, steps, *found, np.zeros(len(steps), bool)])


def _steps(vectors: np.ndarray) -> np.ndarray:
    return np.rint(vectors / STEP).clip(-127, 127).astype(np.int8)
