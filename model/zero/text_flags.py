"""Flags the reviews that their reading shows to be mostly filler, an advert, a tale of delivery, or off the subject."""

from typing import NamedTuple

import numpy as np

from model.junk.flags import ADVERT, DELIVERY_ONLY, FILLER, OFF_TOPIC
from model.reading.record import Kind, Passages
from model.zero.telling import Telling


class Bar(NamedTuple):
    """The mean chance of its kind at which a text is flagged. A few words are easily misread, and need more."""

    kind: Kind
    of_one_word: float
    of_long: float


# They are tried in this order. Delivery is told in few words, and the others are not.
BARS = {
    ADVERT: Bar(Kind.ADVERT, 1.05, 0.35),
    DELIVERY_ONLY: Bar(Kind.DELIVERY, 0.85, 0.4),
    FILLER: Bar(Kind.FILLER, 1.05, 0.45),
    OFF_TOPIC: Bar(Kind.UNRELATED, 1.05, 0.3),
}
LONG_BYTES = 300
# A false flag must not silence a critic, whose bar lies this share of the way to certainty.
CARE_FOR_CRITICS = 0.35
COMPLAINING = -0.1
# A flagged text has at most this share that counts.
MOST_COUNTED = 0.3
# A long text that is of no kind of junk is still off the subject if no more than this of it counts.
MOST_COUNTED_OF_OTHER_GOODS = 0.12
MOST_UNREADABLE = 0.15

EVIDENCE = {
    ADVERT: "It reads like an advert",
    DELIVERY_ONLY: "It is about the delivery",
    FILLER: "It is filler that could be said of anything",
    OFF_TOPIC: "It is unlike the product's other reviews",
}


def text_flags(passages: Passages, telling: Telling, is_critical: np.ndarray) -> dict[int, str]:
    """Returns the flag of each text that has one, by its row. `is_critical` marks the texts with few stars."""
    sizes = np.bincount(passages.owners, passages.sizes, len(is_critical))

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(passages.owners, passages.sizes * values, len(sizes)) / sizes.clip(1)

    counted = mean(telling.said * telling.relevance)
    is_complaining = is_critical | (mean(passages.sides) < COMPLAINING)
    can_be_flagged = (counted <= MOST_COUNTED) & (mean(passages.chances[:, Kind.UNREADABLE]) <= MOST_UNREADABLE)
    found: dict[int, str] = {}
    for flag, (kind, *bounds) in BARS.items():
        chances, bars = mean(passages.chances[:, kind]), np.interp(sizes, [0, LONG_BYTES], bounds)
        if flag == OFF_TOPIC:
            # Bad news is no complaint, but a complaint that is unlike the other reviews may well be one.
            is_of_other_goods = (sizes >= LONG_BYTES) & (mean(telling.relevance) <= MOST_COUNTED_OF_OTHER_GOODS)
            is_found = (chances >= bars) & ~is_critical | is_of_other_goods & ~is_complaining
            # Word vectors cannot tell other goods from words that their sample lacked.
            is_found &= mean(passages.is_encoded) == 1
        else:
            is_found = chances >= bars + is_complaining * CARE_FOR_CRITICS * (1 - bars)
        found = dict.fromkeys(np.flatnonzero(is_found & can_be_flagged).tolist(), flag) | found
    return found
