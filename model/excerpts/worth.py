"""What a passage is worth to a shopper who reads it without the rest of its review."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from model.reading.record import VECTOR_SIZE, Kind, Passages
from model.text.patterns import matches
from model.text.split import Spans
from model.topics.highlights import DEPENDENT

# What a passage gains beside how much it tells: by its chance of being of a kind, and by its wording.
BY_KIND = {Kind.BACKGROUND: -0.2, Kind.FILLER: -0.2, Kind.ADVERT: -0.3, Kind.DISCLOSURE: -1, Kind.UNRELATED: -0.3}
BY_WORDING = {DEPENDENT: -0.1, r"[?？]": -0.2, r"(?i)^(i|my|we|ich|я)[ '’]": -0.08}
FOR_HALF_A_SENTENCE = -0.3
PER_SIDE = 0.15
# For its cosine with the mean of its product's passages, since what many say matters more.
PER_USUALNESS = 0.6
# So many bytes that tell nothing are added to each review, since a line or two proves no focus.
DOUBTED_BYTES = 100
ROWS_AT_ONCE = 4096


def worth_of(read: Passages, texts: pa.Array, products: np.ndarray, is_half: np.ndarray) -> np.ndarray:
    """The passages of a product lie together."""
    worth = read.tells + PER_SIDE * np.abs(read.sides) + FOR_HALF_A_SENTENCE * is_half
    worth += sum(gain * read.chances[:, kind] for kind, gain in BY_KIND.items())
    worth += sum(gain * matches(texts, words) for words, gain in BY_WORDING.items())
    return worth + PER_USUALNESS * _usualness(read.vectors, products)


def focus_of(read: Passages, has_topic: np.ndarray, reviews: int) -> np.ndarray:
    """Returns how far each review keeps to telling of the product. A joke, a story or a rant does not."""
    told = np.bincount(read.owners, read.sizes * (has_topic + read.tells * read.observed) / 2, reviews)
    return told / (np.bincount(read.owners, read.sizes, reviews) + DOUBTED_BYTES)


def _usualness(vectors: np.ndarray, products: np.ndarray) -> np.ndarray:
    """It sums whole numbers, so a cosine does not depend on which other products are ranked."""
    cosines = np.zeros(len(products))
    edges = np.flatnonzero(np.diff(products, prepend=-1, append=-1))
    for start, end in pairwise(edges):
        total = vectors[start:end].sum(0, dtype=np.float64)
        for first in range(start, end, ROWS_AT_ONCE):
            rows = slice(first, min(first + ROWS_AT_ONCE, end))
            own = vectors[rows].astype(np.float64)
            cosines[rows] = own @ total / np.sqrt(np.einsum("ij,ij->i", own, own) * (total @ total)).clip(1)
    return cosines


def unread(spans: Spans) -> Passages:
    """Stands in for a reading. A longer passage tells more, and a verdict is most often the first or the last."""
    count = len(spans.owners)
    is_first = np.diff(spans.owners, prepend=-1) != 0
    tells = 1.1 + 0.15 * np.log(spans.sizes / 70) + 0.3 * (is_first | np.roll(is_first, -1))
    vectors = np.broadcast_to(np.int8(0), (count, VECTOR_SIZE))
    chances = np.broadcast_to(np.float32(0), (count, len(Kind)))
    return Passages(*spans, vectors, np.zeros(count), tells, chances, np.zeros(count, bool))
