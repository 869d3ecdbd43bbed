"""Spends the encoders on the reviews that could reach the top of a page.

It goes through two sets of reviews, each in rounds until none is left:

1. Those that lead by score and have not been matched. Their matches change their scores. No vote, date or id decides
   which these are.
2. Those that lead a page and have not been matched. Votes and dates may have put them there, so their matches give
   flags and never touch a score.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from model.ragged import positions_of
from model.zero.matching import Match, MatchWeights

# A photo can lift a short review, so this many of a product's reviews with photos are matched whatever their rank.
PICTURED_REVIEWS = 24
# A round reaches this much deeper than the one before, so that a flood of junk takes few rounds.
DEEPER = 1.5
ROUNDS_AT_THE_TOP = 4
MOST_ROUNDS = 12


class Candidates(NamedTuple):
    """The reviews of some whole products."""

    products: np.ndarray  # each review's product number
    contents: np.ndarray  # equal for the reviews of a product with the same text and photos, and ordered by their hash
    scores: np.ndarray  # from the cheap signals
    is_flagged: np.ndarray  # by the cheap checks
    has_photos: np.ndarray
    is_too_short: np.ndarray  # for a match to flag it


class Checked(NamedTuple):
    scores: np.ndarray
    is_flagged: np.ndarray
    matches: dict[int, Match]  # by content
    counts_in_score: np.ndarray  # whether each review's score includes its match


# From all scores and flags so far to each review's best place on any page, from 1.
PageOrder = Callable[[np.ndarray, np.ndarray], np.ndarray]


def cascade(
    candidates: Candidates,
    match: Callable[[np.ndarray], list[Match]],
    weights: MatchWeights | None,
    top: int,
    page_order: PageOrder | None = None,
) -> Checked:
    """`match` takes rows. Without `weights` no score changes, and without `page_order` only scores are of interest."""
    products, contents = candidates.products, candidates.contents
    scores = candidates.scores.astype(np.float32)
    is_flagged = candidates.is_flagged.copy()
    matches: dict[int, Match] = {}
    is_matched = np.zeros(contents.max() + 1, bool)
    is_scored = np.zeros(contents.max() + 1, bool)

    def match_new(rows: np.ndarray) -> None:
        new, first_rows = np.unique(contents[rows], return_index=True)
        first_rows = rows[first_rows][~is_matched[new]]
        matches.update(zip(contents[first_rows].tolist(), match(first_rows), strict=True))
        is_matched[new] = True
        is_flagged[np.isin(contents, [content for content in new.tolist() if matches[content].flags])] = True

    if weights is not None:
        active = np.arange(len(products))
        for number, depth in enumerate(_depths(top)):
            rows = _unchecked(_by_score(candidates, scores, active), is_scored, candidates, top, depth)
            if number == 0:
                pictured, places = _by_score(candidates, scores, np.flatnonzero(candidates.has_photos))
                rows = np.union1d(rows, pictured[places <= PICTURED_REVIEWS])
            if not len(rows):
                break
            match_new(rows)
            scored = np.unique(contents[rows])
            additions = np.zeros(len(is_scored), np.float32)
            additions[scored] = weights.terms([matches[content] for content in scored.tolist()]).sum(1)
            scores += additions[contents]
            is_scored[scored] = True
            active = np.flatnonzero(np.isin(products, products[rows]))

    if page_order is not None:
        needs_no_match = np.zeros(len(is_matched), bool)
        needs_no_match[contents[candidates.is_too_short & ~candidates.has_photos]] = True
        for depth in _depths(top):
            on_page = np.arange(len(products)), page_order(scores, is_flagged)
            rows = _unchecked(on_page, is_matched | needs_no_match, candidates, top, depth)
            if not len(rows):
                break
            match_new(rows)
    return Checked(scores, is_flagged, matches, is_scored[contents])


def _depths(top: int) -> list[int]:
    return [round(top * DEEPER ** max(0, number - ROUNDS_AT_THE_TOP)) for number in range(MOST_ROUNDS)]


def _by_score(candidates: Candidates, scores: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns one row for each content, and its place in its product by score, from 1."""
    rows = rows[np.lexsort((candidates.contents[rows], -scores[rows], candidates.products[rows]))]
    rows = rows[np.sort(np.unique(candidates.contents[rows], return_index=True)[1])]
    return rows, positions_of(np.bincount(candidates.products[rows])) + 1


def _unchecked(
    ranked: tuple[np.ndarray, np.ndarray], is_done: np.ndarray, candidates: Candidates, top: int, depth: int
) -> np.ndarray:
    """Returns the rows that are not done among the first `depth`, in the products that have one in the first `top`."""
    rows, places = ranked
    is_open = ~is_done[candidates.contents[rows]]
    products = candidates.products[rows]
    return rows[is_open & (places <= depth) & np.isin(products, products[is_open & (places <= top)])]
