"""Chooses the top of a page as a set. Every set that a small pool of the best reviews allows is tried."""

import itertools
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from model.display.near_duplicates import likeness
from model.display.points import BLAMED, MAIN, PRAISED, RAISED, count_of

# The pool has the best few reviews, and then the best of each star rating in turn.
POOL = 15
BEST_IN_POOL = 6
CRITICAL_BELOW = 2.5
FAVOURABLE_FROM = 3.5
BETWEEN_STARS = np.array([1.5, 2.5, 3.5, 4.5])
# A page shows a critic if this share of the recent reviews is critical.
CRITICS_TO_BE_HEARD = 0.15
# Where opinion is divided, a review from either camp of this size may open the page.
LARGE_CAMP = 0.4
MOST_INCENTIVIZED = 2

# What a set gains or loses, in the unit of merit.
PER_STAR_OFF = 10.0
STARS_FORGIVEN = 0.1
PER_STAR_MISPLACED = 5.0
NO_CRITIC = 20.0
PER_EXTRA_INCENTIVIZED = 100.0
PER_TOPIC_COVERED = 2.0
PER_SAME_POINT = 0.2
SAME_WORDING = 4.0


class Consensus(NamedTuple):
    """What the recent reviews' stars say."""

    mean: float
    median: float
    critical_share: float
    favourable_share: float
    shares_below: np.ndarray  # each of BETWEEN_STARS

    @classmethod
    def of(cls, ratings: np.ndarray) -> Self | None:
        if not len(ratings):
            return None
        below = (ratings[:, None] < BETWEEN_STARS).mean(0)
        camps = float(np.mean(ratings < CRITICAL_BELOW)), float(np.mean(ratings >= FAVOURABLE_FROM))
        return cls(float(ratings.mean()), float(np.median(ratings)), *camps, below)

    def disagreement(self, ratings: np.ndarray) -> np.ndarray:
        """Returns 0 for a rating that may open the page, and more the further it lies from those."""
        middle = (self.mean + self.median) / 2
        is_of_large_camp = (ratings < CRITICAL_BELOW) & (self.critical_share >= LARGE_CAMP)
        is_of_large_camp |= (ratings >= FAVOURABLE_FROM) & (self.favourable_share >= LARGE_CAMP)
        return np.where(is_of_large_camp, 0, np.nan_to_num(np.abs(ratings - middle), nan=1).clip(1) - 1)


@dataclass(frozen=True)
class Contenders:
    """The reviews that one page can show."""

    merit: np.ndarray
    ratings: np.ndarray
    sketches: np.ndarray
    points: np.ndarray
    is_incentivized: np.ndarray
    consensus: Consensus | None


def top_set(contenders: Contenders, fixed: list[int], free: np.ndarray, places: int) -> list[int]:
    """Returns the `places` rows of `free` that best complete the fixed ones. `free` is in order of merit."""
    if places <= 0 or len(free) <= places:
        return free[: max(0, places)].tolist()
    pool = _pool(contenders, free)
    rows = np.concatenate([pool, fixed]).astype(int)
    sets = _sets(len(pool), places, len(fixed))
    worth = contenders.merit[rows][sets].sum(0) + _variety(contenders, rows, sets)
    worth -= PER_EXTRA_INCENTIVIZED * (contenders.is_incentivized[rows][sets].sum(0) - MOST_INCENTIVIZED).clip(0)
    if contenders.consensus:
        worth -= _distortion(contenders.ratings[rows], sets, contenders.consensus)
    return rows[sets[:places, worth.round(9).argmax()]].tolist()


def _pool(contenders: Contenders, free: np.ndarray) -> np.ndarray:
    if len(free) <= POOL:
        return free
    stars = np.nan_to_num(contenders.ratings[free]).round()
    is_incentivized = contenders.is_incentivized[free]
    is_spare = np.zeros(len(free), bool)
    turns = np.full(len(free), np.inf)
    for level in np.unique(stars):
        is_spare[np.flatnonzero((stars == level) & is_incentivized)[MOST_INCENTIVIZED:]] = True
        # A well-rated product needs five good ratings to choose from, and seldom more than two of another kind.
        rows = np.flatnonzero((stars == level) & ~is_spare)[:POOL]
        turns[rows] = np.arange(len(rows)) / (0.2 + np.mean(stars == level))
    turns[np.flatnonzero(~is_spare)[:BEST_IN_POOL]] = -1
    return free[np.sort(np.argsort(turns, kind="stable")[:POOL])]


@cache
def _sets(pool: int, places: int, fixed: int) -> np.ndarray:
    """Returns [members, sets] of places in the pool. The fixed reviews follow the pool, and are in every set."""
    always = tuple(range(pool, pool + fixed))
    return np.array([chosen + always for chosen in itertools.combinations(range(pool), places)]).T.copy()


def _distortion(ratings: np.ndarray, sets: np.ndarray, consensus: Consensus) -> np.ndarray:
    """Returns what each set loses for misrepresenting the product's stars, in either direction."""
    stars = np.nan_to_num(ratings, nan=consensus.mean)[sets].mean(0)
    stars_off = (np.abs(stars - consensus.mean) - STARS_FORGIVEN).clip(0)
    # The earth mover's distance. By the mean alone, one furious review could stand in for many lukewarm ones.
    below = np.where(np.isnan(ratings)[:, None], consensus.shares_below, ratings[:, None] < BETWEEN_STARS)
    misplaced = np.abs(below[sets].mean(0) - consensus.shares_below).sum(1)
    is_silenced = ~(ratings < CRITICAL_BELOW)[sets].any(0) & (consensus.critical_share >= CRITICS_TO_BE_HEARD)
    return PER_STAR_OFF * stars_off + PER_STAR_MISPLACED * misplaced + NO_CRITIC * is_silenced


def _variety(contenders: Contenders, rows: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """Returns what each set gains for the topics that it covers, less what it loses for saying a thing twice."""
    points = contenders.points[rows] & MAIN
    covered = count_of(np.bitwise_or.reduce(points[:, RAISED][sets]))
    sided = points[:, [PRAISED, BLAMED]]
    sketches = contenders.sketches[rows]
    wording = likeness(np.repeat(sketches, len(rows), 0), np.tile(sketches, (len(rows), 1))).reshape(len(rows), -1)
    overlap = PER_SAME_POINT * count_of(sided[:, None] & sided).sum(2) + SAME_WORDING * wording
    repeated = sum(overlap[first, second] for first, second in itertools.combinations(sets, 2))
    return PER_TOPIC_COVERED * covered - repeated
