"""What a passage is worth to a shopper who reads it without the rest of its review."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.reading.record import VECTOR_SIZE, Kind, Passages
from model.text.split import Spans
from model.topics.highlights import DEPENDENT

# What a passage gains, beside how much it tells, by its chance of being of a kind.
BY_KIND = {Kind.BACKGROUND: -0.2, Kind.FILLER: -0.3, Kind.ADVERT: -0.5, Kind.DISCLOSURE: -1, Kind.UNRELATED: -0.5}
FOR_DEPENDING = 0.1
FOR_HALF_A_SENTENCE = 0.15


def worth_of(read: Passages, texts: pa.Array, is_half: np.ndarray) -> np.ndarray:
    kinds = read.chances[:, list(BY_KIND)] * np.array(list(BY_KIND.values()), np.float32)
    depends = np.array(pc.match_substring_regex(texts, DEPENDENT), bool)
    return read.tells + kinds.sum(1) - FOR_DEPENDING * depends - FOR_HALF_A_SENTENCE * is_half


def unread(spans: Spans) -> Passages:
    """Stands in for a reading. A longer passage tells more, and a verdict is most often the first or the last."""
    count = len(spans.owners)
    is_first = np.diff(spans.owners, prepend=-1) != 0
    tells = 0.6 + 0.15 * np.log(spans.sizes / 70) + 0.3 * (is_first | np.roll(is_first, -1))
    vectors = np.broadcast_to(np.int8(0), (count, VECTOR_SIZE))
    chances = np.broadcast_to(np.float32(0), (count, len(Kind)))
    return Passages(*spans, vectors, np.zeros(count), tells, chances, np.zeros(count, bool))
