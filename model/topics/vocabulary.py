"""A category's terms: its common words, and the pairs that belong together, such as "battery life"."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.topics.words import Words, joined

# A term names the product's own kind if so many of its uses have "this" beside them.
POINTED_AT_SHARE = 0.15
LEAST_POINTED_AT = 3


class Uses(NamedTuple):
    """Where terms stand."""

    owners: np.ndarray  # the passage of each
    terms: np.ndarray
    pointing: np.ndarray
    is_negated: np.ndarray
    touches_next: np.ndarray  # The next use is of the very next word.


@dataclass(frozen=True)
class Vocabulary:
    """The words are the first terms, and the pairs follow them."""

    words: pa.Array
    pairs: np.ndarray  # sorted numbers: the first word's place times the number of words, plus the second's

    @cached_property
    def terms(self) -> list[str]:
        words = self.words.to_pylist()
        firsts, seconds = np.divmod(self.pairs, len(words))
        return words + [joined(words[first], words[second]) for first, second in zip(firsts, seconds, strict=True)]

    def pairs_in(self, words: Words) -> np.ndarray:
        """Returns the number of the pair that each word opens, or -1 if one of the two is unknown."""
        places = words.places_in(self.words)
        following = np.roll(places, -1)
        return np.where((places >= 0) & (following >= 0) & words.has_next, places * len(self.words) + following, -1)

    def uses_in(self, words: Words) -> Uses:
        """A pair takes the place of its words, so that "ice cream" speaks neither of ice nor of cream."""
        pairs = self.pairs_in(words)
        places = pc.index_in(pa.array(pairs), pa.array(self.pairs)).fill_null(-1).to_numpy()
        opens = places >= 0
        opens &= ~(np.roll(opens, 1) & np.roll(opens, -1))
        terms = np.where(opens, len(self.words) + places, words.places_in(self.words))
        is_used = (terms >= 0) & (opens | ~np.roll(opens, 1))
        touches_next = np.where(opens, np.roll(is_used & np.roll(words.has_next, 1), -2), np.roll(is_used, -1))
        columns = (
            words.owners,
            terms,
            words.pointing(1 + opens),
            words.are_negated(),
            touches_next & words.has_next,
        )
        return Uses._make(column[is_used] for column in columns)


def names_the_kind(terms: np.ndarray, pointing: np.ndarray, count: int) -> np.ndarray:
    """Marks those of `count` terms whose uses show that they are the product itself."""
    pointed_at = np.bincount(terms, pointing, count)
    return (pointed_at >= LEAST_POINTED_AT) & (pointed_at - 1 >= POINTED_AT_SHARE * np.bincount(terms, minlength=count))
