"""What a ranker may see. Dates, votes and ids are absent from Examples, so no score can depend on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa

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


class Sample(NamedTuple):
    """Examples with what training alone may see. A product's reviews lie together."""

    examples: Examples
    grades: np.ndarray
    votes: np.ndarray
    exposure: np.ndarray  # [reviews, columns]: see model/signals/exposure.py
    stars: np.ndarray  # [reviews, 2]: see model/signals/stars.py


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
