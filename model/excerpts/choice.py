"""Chooses the passages of the excerpts that stand together on a page. The reviews take turns, on all pages at once."""

from typing import NamedTuple

import numpy as np

from model.display.points import MAIN, RAISED, count_of, new_topics, no_points
from model.excerpts.shown import CUT, MOST_BETWEEN
from model.ragged import members_of

MOST_CHARACTERS = 320
# What a passage gains or loses, in the unit of its worth.
PER_MAIN_TOPIC, PER_OTHER_TOPIC, PER_REPEATED_TOPIC = 0.3, 0.05, 0.1
MOST_FOR_TOPICS = 0.6
FOR_NO_CUT = 0.05
FOR_REPEATING = 1.0
PER_SIDE_OF_VERDICT, CLEAR_SIDE = 1.0, 0.3
# After an excerpt's first passage, one that gains less is not worth reading.
LEAST_GAIN = 1.0
# Two passages say the same from this cosine on.
SAME_MEANING = 0.8


class Offered(NamedTuple):
    """The passages that may be quoted, in the order of their reviews."""

    reviews: np.ndarray
    characters: np.ndarray
    follows: np.ndarray  # It needs no cut after the row before.
    worth: np.ndarray
    agreement: np.ndarray  # its side, which is above 0 if it is that of its review's verdict
    points: np.ndarray
    vectors: np.ndarray


class Chosen(NamedTuple):
    excerpts: np.ndarray  # with `rows`, each one's passages in order
    rows: np.ndarray
    repeats: np.ndarray  # for each excerpt: a passage of its review repeats another excerpt of the page


def choose(offered: Offered, reviews: np.ndarray, pages: np.ndarray, places: np.ndarray) -> Chosen:
    """The last three have a row for each excerpt. Pages and their places are numbered from 0."""
    excerpts, rows = members_of(offered.reviews, reviews)
    on_page = pages[excerpts]
    is_open = np.ones(len(rows), bool)
    is_chosen, is_echo, is_beside, repeats = np.zeros((4, len(rows)), bool)
    # Each passage is charged for a cut, and there can be one more cut than passages.
    costs = offered.characters[rows] + MOST_BETWEEN
    room = np.full(len(reviews), MOST_CHARACTERS - len(CUT))
    balance = np.zeros(len(reviews))
    page_count = 1 + pages.max(initial=0)
    said, own = no_points(page_count), no_points(len(reviews))
    is_first = True
    while is_open.any():
        for place in range(1 + places.max()):
            free = np.flatnonzero(is_open & (places[excerpts] == place))
            owners, passages = excerpts[free], rows[free]
            points, agreement = offered.points[passages], offered.agreement[passages]
            new = new_topics(points, said[on_page[free]])
            gains = offered.worth[passages] + _for_topics(new, points) + FOR_NO_CUT * is_beside[free]
            repeats[free] = is_echo[free] | ((new == 0) & (new_topics(points, own[owners]) != 0))
            if is_first:
                gains += PER_SIDE_OF_VERDICT * agreement.clip(max=CLEAR_SIDE) - FOR_REPEATING * repeats[free]
                is_allowed = np.ones(len(free), bool)
            else:
                is_allowed = (gains >= LEAST_GAIN) & ~repeats[free] & (costs[free] <= room[owners])
                is_open[free] = is_allowed
                is_allowed &= (agreement >= 0) | (balance[owners] + 2 * agreement > 0)
                is_open[free] &= np.bincount(owners, is_allowed, len(reviews))[owners] > 0
            best = _best_of_each(free[is_allowed], owners[is_allowed], gains[is_allowed])

            is_chosen[best], is_open[best] = True, False
            room[excerpts[best]] -= costs[best]
            balance[excerpts[best]] += offered.agreement[rows[best]]
            own[excerpts[best]] |= offered.points[rows[best]]
            said[on_page[best]] |= offered.points[rows[best]]
            is_beside[best[offered.follows[rows[best]]] - 1] = True
            is_beside |= np.roll(is_chosen, 1) & offered.follows[rows]
            if places.any():
                latest = np.full(page_count, -1)
                latest[on_page[best]] = rows[best]
                others = np.flatnonzero(is_open & (latest[on_page] >= 0) & (places[excerpts] != place))
                is_echo[others] |= _say_the_same(
                    offered.vectors[rows[others]], offered.vectors[latest[on_page[others]]]
                )
        is_first = False
    return Chosen(excerpts[is_chosen], rows[is_chosen], np.bincount(excerpts, repeats & ~is_chosen, len(reviews)) > 0)


def _for_topics(new: np.ndarray, points: np.ndarray) -> np.ndarray:
    gained = PER_MAIN_TOPIC * count_of(new & MAIN) + PER_OTHER_TOPIC * count_of(new & ~MAIN)
    return gained.clip(max=MOST_FOR_TOPICS) - PER_REPEATED_TOPIC * count_of(points[:, RAISED] & ~new)


def _best_of_each(rows: np.ndarray, owners: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Returns each owner's first row with its greatest gain."""
    opens = np.diff(owners, prepend=-1) != 0
    is_best = gains == np.maximum.reduceat(gains, np.flatnonzero(opens))[np.cumsum(opens) - 1]
    return rows[is_best][np.diff(owners[is_best], prepend=-1) != 0]


def _say_the_same(vectors: np.ndarray, others: np.ndarray) -> np.ndarray:
    both, own, other = (
        np.einsum("ij,ij->i", *two, dtype=np.int64) for two in ((vectors, others), (vectors, vectors), (others, others))
    )
    return both > SAME_MEANING * np.sqrt(own * other)
