"""A review as dense columns and as sparse wording, from the review and its product alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from model.examples import Examples
from model.plus.vocabulary import VOCABULARY_NAMES, mean_vectors, vocabulary_columns
from model.signals.arrays import load_arrays, save_arrays
from model.signals.counts import RICH_NAMES, rich_counts
from model.signals.grams import TfIdf, byte_runs, word_grams

# The dense columns are these, then the topics.
NAMES = (*RICH_NAMES, *VOCABULARY_NAMES)
NORM_POWER = 0.5


class Reading(NamedTuple):
    dense: np.ndarray
    wording: list[sparse.csr_array]  # words and pairs of words; runs of bytes


@dataclass(frozen=True)
class Topics:
    """The principal axes of the reviews' mean word vectors. Only models up to format 2 have any."""

    mean: np.ndarray
    axes: np.ndarray


class _Counted(NamedTuple):
    """What can be read before anything is fitted."""

    counts: np.ndarray
    vectors: np.ndarray
    words: sparse.csr_array
    product_words: sparse.csr_array
    product_of: np.ndarray


@dataclass(frozen=True)
class Reader:
    words: TfIdf
    runs: TfIdf
    topics: Topics

    @classmethod
    def fit(cls, slices: Iterable[Examples]) -> tuple[Self, Reading]:
        """Also gives the reading of the training reviews. Each slice holds whole products."""
        counted, pieces = [], []
        for examples in slices:
            counted.append(_count(examples, word_size=0))
            pieces.append(byte_runs(examples.reviews["text"]))
        runs = TfIdf.fit(pieces, NORM_POWER)
        pieces = [runs.weigh(pieces.pop(0)) for _ in counted]
        topics = Topics(np.zeros(0), np.zeros((0, 0)))
        reader = cls(TfIdf.fit([piece.words for piece in counted], NORM_POWER), runs, topics)
        dense = np.concatenate([reader._dense(piece, trained_on=True) for piece in counted])
        words = sparse.vstack([reader.words.weigh(piece.words) for piece in counted], "csr")
        return reader, Reading(dense, [words, sparse.vstack(pieces, "csr")])

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(
            load_arrays(TfIdf, folder / "words.safetensors"),
            load_arrays(TfIdf, folder / "runs.safetensors"),
            load_arrays(Topics, folder / "topics.safetensors"),
        )

    def save(self, folder: Path) -> None:
        for name in ("words", "runs", "topics"):
            save_arrays(getattr(self, name), folder / f"{name}.safetensors")

    def read(self, examples: Examples) -> Reading:
        counted = _count(examples, len(self.topics.mean))
        wording = [self.words.weigh(counted.words), self.runs.weigh(byte_runs(examples.reviews["text"]))]
        return Reading(self._dense(counted, trained_on=False), wording)

    def _dense(self, counted: _Counted, trained_on: bool) -> np.ndarray:
        vocabulary = vocabulary_columns(
            counted.words, counted.product_words, counted.product_of, self.words, trained_on
        )
        # In double precision, so that the batch's size cannot move a value across a tree's threshold.
        topics = (counted.vectors - self.topics.mean) @ self.topics.axes
        return np.column_stack([counted.counts, vocabulary, topics]).astype(np.float32)


def _count(examples: Examples, word_size: int) -> _Counted:
    products, product_of = np.unique(examples.product_of, return_inverse=True)
    return _Counted(
        rich_counts(examples.reviews),
        mean_vectors(examples, word_size),
        word_grams(examples.reviews["text"]),
        word_grams(examples.products["text"].take(products)),
        product_of,
    )
