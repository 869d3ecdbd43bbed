"""What a ranker may see. Dates, votes and ids are absent, so no score can depend on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

GROUPS = pa.list_(pa.list_(pa.int32()))

DOCUMENT = pa.schema(
    {
        "length": pa.int64(),  # characters of title and text, before any truncation
        "sentences": GROUPS,  # rows of `word_vectors`, a list for each sentence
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


@dataclass(frozen=True)
class Window:
    """The labelled reviews of some whole products, few enough to hold in memory."""

    reviews: int
    load: Callable[[], tuple[Examples, np.ndarray]]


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
