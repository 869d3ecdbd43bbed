"""What a ranker may see. Dates, votes and ids are absent from Examples, so no score can depend on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import key_of, seeds_of
from model.ragged import members_of, starts_of

GROUPS = pa.list_(pa.list_(pa.int32()))
# Bounds the work on a huge review.
TEXT_CHARACTERS = 10_000

DOCUMENT = pa.schema(
    {
        "length": pa.int64(),  # characters of title and text, before any truncation
        "text": pa.string(),  # the title, a line break and the text, cut at TEXT_CHARACTERS
        "sentences": GROUPS,  # rows of `words` and `word_vectors`, a list for each sentence
        "text_seed": pa.uint64(),
        "photos": GROUPS,  # rows of `region_features`, a list for each photo
        "photo_seed": pa.uint64(),
    }
)


@dataclass(frozen=True)
class Examples:
    """Reviews and their products, both as DOCUMENT rows. `product_of` gives each review's product row."""

    reviews: pa.Table
    products: pa.Table
    product_of: np.ndarray
    word_vectors: np.ndarray
    region_features: np.ndarray
    words: pa.Array = field(default_factory=lambda: pa.array([], pa.string()))


class Documents(NamedTuple):
    """What Examples are built from. Each field has a row for each product, and then one for each review."""

    texts: pa.Array
    lengths: pa.Array
    text_keys: list[bytes]
    sentences: pa.ListArray  # of lists of tokens
    photo_keys: pa.ListArray


def build_examples(
    documents: Documents,
    product_of: np.ndarray,
    vectors_of: Callable[[pa.Array], np.ndarray] | None,
    regions_of: Callable[[pa.Array], tuple[np.ndarray, np.ndarray]],
) -> Examples:
    """Replaces tokens and photos by row numbers, so that each distinct word and photo is held once.

    `vectors_of` looks up words. `regions_of` looks up photos by key, and returns how many regions each has and the
    features of all those regions.
    """
    tokens = documents.sentences.values.values.dictionary_encode()
    sentences = pa.ListArray.from_arrays(documents.sentences.values.offsets, tokens.indices)
    words = tokens.dictionary
    word_vectors = vectors_of(words) if vectors_of and len(words) else np.zeros((len(words), 0), np.float16)

    photos = documents.photo_keys.flatten().dictionary_encode()
    sizes = np.zeros(0, np.int32)
    region_features = np.zeros((0, 0), np.float16)
    if len(photos):
        sizes, region_features = regions_of(photos.dictionary)
    regions = pa.ListArray.from_arrays(np.append(0, np.cumsum(sizes)), np.arange(sizes.sum(), dtype=np.int32))

    columns = {
        "length": documents.lengths,
        "text": pc.utf8_slice_codeunits(documents.texts, 0, TEXT_CHARACTERS),
        "sentences": pa.ListArray.from_arrays(documents.sentences.offsets, sentences),
        "text_seed": seeds_of(documents.text_keys),
        "photos": pa.ListArray.from_arrays(documents.photo_keys.offsets, regions.take(photos.indices)),
        "photo_seed": seeds_of([key_of(*keys) for keys in documents.photo_keys.to_pylist()]),
    }
    table = pa.table(columns, DOCUMENT).combine_chunks()
    products = len(table) - len(product_of)
    return Examples(table[products:], table[:products], product_of, word_vectors, region_features, words)


class Matches(NamedTuple):
    """How some reviews were read, and how they match their products. A value is NaN if there was nothing to match."""

    signals: np.ndarray  # [reviews, MATCH_SIGNALS]: see model/zero
    regions: np.ndarray  # [reviews, K]: the best cosines of a photo's regions
    owners: np.ndarray  # From here on, there is a row for each passage.
    sizes: np.ndarray
    counts: np.ndarray  # from 0 for junk to 1
    passages: np.ndarray  # [passages, PASSAGE_SIGNALS]

    @property
    def counted_sizes(self) -> np.ndarray:
        return self.sizes * self.counts

    def take(self, rows: np.ndarray) -> Self:
        owners, passages = members_of(self.owners, rows)
        return type(self)(self.signals[rows], self.regions[rows], owners, *(column[passages] for column in self[3:]))

    @classmethod
    def concatenate(cls, pieces: Sequence[Self]) -> Self:
        starts = starts_of(np.array([len(piece.signals) for piece in pieces]))
        shifted = [piece._replace(owners=piece.owners + start) for piece, start in zip(pieces, starts, strict=True)]
        return cls(*map(np.concatenate, zip(*shifted, strict=True)))


class Sample(NamedTuple):
    """Examples with what training alone may see. A product's reviews lie together."""

    examples: Examples
    grades: np.ndarray
    votes: np.ndarray
    exposure: np.ndarray  # [reviews, columns]: see model/signals/exposure.py
    stars: np.ndarray  # [reviews, 2]: see model/signals/stars.py
    known: pa.Table | None = None  # what context is made from, for a ranker that reads it: see model/context
    matches: Matches | None = None  # for a ranker that reads them


@dataclass(frozen=True)
class Window:
    """The reviews of some whole products, few enough to hold in memory."""

    reviews: int
    load: Callable[[], Sample]


@dataclass(frozen=True)
class Inputs:
    """What the training products had. A ranker ignores a kind of input that it never learned from."""

    word_size: int
    region_size: int  # 0 if no training review had a photo
    product_text: bool
    product_photos: bool


@dataclass(frozen=True)
class TrainingData:
    train: Sequence[Window]
    dev: Sequence[Window]
    inputs: Inputs
    relevant: int
    known: pa.Table | None = None  # of all train products' reviews, with their votes. None without any context
