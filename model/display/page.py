"""Builds the leading places of a product's page: its pins, a new review, and the set that best completes them."""

from collections.abc import Sequence

import numpy as np

from model.display.page_order import PageOrder
from model.display.reviews import PageReviews, Pin
from model.display.settings import PLACES
from model.display.top_set import Consensus, Contenders, top_set

OWN_REVIEW_BONUS = 0.5
NEW_DAYS = 30
# A new review is strong if the score of its content is among this share of the best, or is the very best.
STRONG_SHARE = 0.05
# The tiers of a reviewer's further reviews, and then of those that lead a page only for lack of any other.
SAME_REVIEWER = 2
HELD_BACK = 4


class Group:
    """The reviews that the pages of one group of variants are made from. Rows count within the group."""

    def __init__(self, reviews: PageReviews, page_order: PageOrder, rows: np.ndarray, balanced: bool) -> None:
        self._reviews = reviews
        self._rows = rows
        self.balanced = balanced
        self.page_order = PageOrder(*(column[rows] for column in page_order))
        self.ratings = reviews.ratings[rows]
        self.votes = reviews.votes[rows]
        self.posted = reviews.posted[rows]
        self.languages = reviews.languages[rows]
        self.is_hidden = reviews.is_hidden[rows]
        self.has_details = reviews.has_details[rows]
        self.order = np.argsort(self.page_order.ranks)
        self.consensus = Consensus.of(self.ratings[self.page_order.is_recent])

    def leading(self, pins: Sequence[Pin], is_own: np.ndarray, language: str | None = None) -> list[int]:
        """Returns the rows of the first places: the top, and as many more as the deepest pin needs."""
        shown = self.order[~self.is_hidden[self.order]]
        pinned = pinned_places([pin for pin in pins if not self.is_hidden[pin.row]], len(shown))
        rest = shown[~np.isin(shown, list(pinned.values()))] if pinned else shown
        tiers = self._tiers(language)
        rest = rest[np.argsort(tiers[rest], kind="stable")]
        fixed = [row for place, row in pinned.items() if place < PLACES]
        if self.page_order.reviewers.any():
            tiers = tiers + SAME_REVIEWER * self._repeats_a_reviewer(np.concatenate([fixed, rest]).astype(int))
            rest = rest[np.argsort(tiers[rest], kind="stable")]
        if self.balanced:
            merit = self.page_order.merit + OWN_REVIEW_BONUS * is_own
            top = self._top(fixed, rest, tiers, merit)
            top = self._arranged(top, tiers, merit, opens_page=0 not in pinned)
            rest = np.concatenate([top, rest[~np.isin(rest, top)]]).astype(int)
        filling = iter(rest.tolist())
        count = min(len(shown), max(PLACES, 1 + max(pinned, default=0)))
        return [pinned[place] if place in pinned else next(filling) for place in range(count)]

    def newcomer(self, rows: np.ndarray) -> int | None:
        """Returns one of these reviews that is strong, and came shortly before the group's newest one.

        The very best review has first claim. Next are those whose stars agree with the consensus.
        """
        page_order = self.page_order
        is_strong = page_order.by_content[rows] <= max(1, STRONG_SHARE * len(self.order))
        is_strong &= self._reviews.has_excerpt[self._rows[rows]]
        new = rows[is_strong & (page_order.ages[rows] <= NEW_DAYS) & ~page_order.is_voted_down[rows]]
        if not len(new):
            return None
        places = page_order.by_content[new]
        dissents = self.consensus.disagreement(self.ratings[new]) > 0 if self.consensus else np.zeros(len(new), bool)
        return int(new[np.lexsort((places, dissents & (places > 1)))[0]])

    def _tiers(self, language: str | None) -> np.ndarray:
        """A review is shown only if those of all lower tiers are. The language asked for comes first."""
        is_foreign = self.languages != language if language else False
        return HELD_BACK * (2 * self.has_details + self.page_order.is_held_back) + is_foreign

    def _repeats_a_reviewer(self, rows: np.ndarray) -> np.ndarray:
        """Marks the reviews whose writer has one that stands earlier among these rows."""
        reviewers = self.page_order.reviewers
        repeats = reviewers != 0
        repeats[rows[np.unique(reviewers[rows], return_index=True)[1]]] = False
        return repeats

    def _top(self, fixed: list[int], rest: np.ndarray, tiers: np.ndarray, merit: np.ndarray) -> list[int]:
        """`rest` is in the order of the tiers. Only the last tier that reaches the top offers a choice."""
        places = PLACES - len(fixed)
        if len(rest) <= places or places == 0:
            return rest[:places].tolist()
        last_tier = tiers[rest[places - 1]]
        if last_tier >= HELD_BACK:
            return rest[:places].tolist()
        chosen = rest[tiers[rest] < last_tier].tolist()
        free = rest[tiers[rest] == last_tier]
        if (newcomer := self.newcomer(free)) is not None:
            chosen.append(newcomer)
            free = free[free != newcomer]

        reviews, rows = self._reviews, self._rows
        facts = reviews.sketches[rows], reviews.points[rows], reviews.is_incentivized[rows]
        contenders = Contenders(merit, self.ratings, *facts, self.consensus)
        free = free[np.argsort(-merit[free], kind="stable")]
        return chosen + top_set(contenders, fixed + chosen, free, places - len(chosen))

    def _arranged(self, top: list[int], tiers: np.ndarray, merit: np.ndarray, opens_page: bool) -> list[int]:
        """Orders the top by merit, but opens it with a review that agrees with the consensus."""
        top = sorted(top, key=lambda row: (tiers[row], -merit[row], self.page_order.ranks[row]))
        if top and opens_page and self.consensus and tiers[top[0]] < HELD_BACK:
            keys = self.consensus.disagreement(self.ratings[top]), self.page_order.is_voted_down[top], tiers[top]
            top.insert(0, top.pop(np.lexsort(keys)[0]))
        return top


def pinned_places(pins: Sequence[Pin], reviews: int) -> dict[int, int]:
    """Returns the row for each pinned place, from 0. Of two pins for one place the later wins, and the other moves."""
    latest = list({pin.row: pin for pin in pins}.values())
    numbered = [pin for pin in reversed(latest) if pin.position]
    places: dict[int, int] = {}
    for pin in [*numbered, *(pin for pin in latest if not pin.position)]:
        wanted = min(pin.position or 1, reviews) - 1
        nearest = (place for place in [*range(wanted, reviews), *range(wanted)[::-1]] if place not in places)
        places[next(nearest)] = pin.row
    return places
