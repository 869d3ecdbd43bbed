"""Chooses the passages of the excerpts that stand together on a page. The reviews take turns, on all pages at once."""

from typing import NamedTuple

import numpy as np

from model.display.points import MAIN, RAISED, count_of, new_topics, no_points
from model.excerpts.shown import CUT, MOST_BETWEEN
from model.ragged import members_of
from model.reading.record import LEAST_SIDE

MOST_CHARACTERS = 320
# What a passage gains or loses, in the unit of its worth.
PER_MAIN_TOPIC, PER_OTHER_TOPIC, PER_REPEATED_TOPIC = 0.3, 0.05, 0.1
MOST_FOR_TOPICS = 0.6
# An excerpt's first passage must bear out the review's verdict. That matters more than that it is new.
PER_SIDE_OF_VERDICT, CLEAR_SIDE = 2.0, 0.3
FOR_CONTRADICTING, FOR_STRAYING, FOR_REPEATING = 2.0, 1.0, 1.0
# What a further one must gain to be worth reading, by the characters that the excerpt already has.
LENGTHS, LEAST_GAINS = (40, 140), (0.8, 1.1)
# What is said for the verdict must stay this many times as strong as what is said against it.
PREPONDERANCE = 2
# Two passages say the same from this cosine on.
SAME_MEANING = 0.8


class Offered(NamedTuple):
    """The passages that may be quoted, in the order of their reviews."""

    reviews: np.ndarray
    characters: np.ndarray
    bonds: np.ndarray  # what is gained if it is shown together with the row before
    leans_back: np.ndarray  # It makes no sense without the passage before.
    is_taken_back: np.ndarray  # It misleads without the passage after.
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
    turns = _Turns(offered, reviews, pages)
    turn_of_row = places[turns.excerpts]
    while turns.is_open.any():
        for place in range(1 + places.max()):
            latest = turns.take(np.flatnonzero(turns.is_open & (turn_of_row == place)))
            turns.note_echoes(latest, np.flatnonzero(turns.is_open & (turn_of_row != place)))
    repeats = np.bincount(turns.excerpts, turns.repeats & ~turns.is_chosen, len(reviews)) > 0
    return Chosen(turns.excerpts[turns.is_chosen], turns.rows[turns.is_chosen], repeats)


class _Turns:
    """It has a row for each passage that each excerpt could take."""

    def __init__(self, offered: Offered, reviews: np.ndarray, pages: np.ndarray) -> None:
        self._offered = offered
        self.excerpts, self.rows = members_of(offered.reviews, reviews)
        self._pages = pages[self.excerpts]
        self.is_open = np.ones(len(self.rows), bool)
        self.is_chosen, self.repeats, self._is_echo = np.zeros((3, len(self.rows)), bool)
        self._bonds = offered.bonds[self.rows]
        self._is_short = np.bincount(self.excerpts, offered.characters[self.rows], len(reviews)) <= MOST_CHARACTERS
        self._lengths, self._for, self._against = np.zeros((3, len(reviews)))
        self._own, self._said = no_points(len(reviews)), no_points(1 + pages.max(initial=0))

    def take(self, free: np.ndarray) -> np.ndarray:
        """Gives each excerpt the best of these rows, if any will do, and returns those. No two share a page."""
        offered, owners, passages = self._offered, self.excerpts[free], self.rows[free]
        points, agreement, lengths = offered.points[passages], offered.agreement[passages], self._lengths[owners]
        new = new_topics(points, self._said[self._pages[free]])
        is_others = (new == 0) & (new_topics(points, self._own[owners]) != 0)
        self.repeats[free] = repeats = self._is_echo[free] | is_others

        before, after = self._bonds[free] * self.is_chosen[free - 1], np.roll(self._bonds * self.is_chosen, -1)[free]
        strays = (offered.leans_back[passages] & (before == 0)) | (offered.is_taken_back[passages] & (after == 0))
        gains = offered.worth[passages] + _for_topics(new, points) + before + after
        as_first = (
            PER_SIDE_OF_VERDICT * agreement.clip(max=CLEAR_SIDE) - FOR_REPEATING * repeats - FOR_STRAYING * strays
        )
        gains += (lengths == 0) * (as_first - FOR_CONTRADICTING * (agreement <= -LEAST_SIDE))

        # Each passage is charged for a cut, and there can be one more cut than passages.
        lengths_then = lengths + offered.characters[passages] + MOST_BETWEEN
        is_worth_it = self._is_short[owners] | (gains >= np.interp(lengths, LENGTHS, LEAST_GAINS))
        is_open = (lengths == 0) | (is_worth_it & ~repeats & (lengths_then + len(CUT) <= MOST_CHARACTERS))
        keeps_verdict = self._for[owners] >= PREPONDERANCE * (self._against[owners] - agreement)
        is_allowed = is_open & ((lengths == 0) | (((agreement >= 0) | keeps_verdict) & ~strays))
        self.is_open[free] = is_open & (np.bincount(owners, is_allowed)[owners] > 0)

        best = _best_of_each(np.flatnonzero(is_allowed), owners[is_allowed], gains[is_allowed])
        self.is_chosen[free[best]], self.is_open[free[best]] = True, False
        self._lengths[owners[best]] = lengths_then[best]
        self._for[owners[best]] += agreement[best].clip(min=0)
        self._against[owners[best]] -= agreement[best].clip(max=0)
        self._own[owners[best]] |= points[best]
        self._said[self._pages[free[best]]] |= points[best]
        return free[best]

    def note_echoes(self, chosen: np.ndarray, others: np.ndarray) -> None:
        """Marks those of the other rows that say the same as their page's chosen one."""
        latest = np.full(len(self._said), -1)
        latest[self._pages[chosen]] = self.rows[chosen]
        others = others[latest[self._pages[others]] >= 0]
        vectors = self._offered.vectors
        self._is_echo[others] |= _say_the_same(vectors[self.rows[others]], vectors[latest[self._pages[others]]])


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
