"""Knows a review again after its text, its id or its product has changed, and takes no other review for it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

DERIVED_ID = re.compile(r"[0-9a-f]{16}(#\d+)?")
GRAM = 4
# A wording with fewer runs than this is equal to another by chance.
TELLING_GRAMS = 20
# How alike two wordings of one review are, where the ids differ. Unrelated long texts reach 0.3.
EDITED, BARELY_EDITED = 0.5, 0.75
# Where its time, to the second, tells most of it.
REWRITTEN = 0.15


@dataclass(frozen=True)
class Seen:
    """A review as it stood at some time. One that is lost has no `document`, only its runs."""

    product_id: str
    review_id: str
    rating: float | None
    posted_at: datetime | None
    wording: str  # a hash of the document
    document: str | None = field(default=None, compare=False)
    stored_grams: Sequence[int] = field(default=(), compare=False)

    @cached_property
    def grams(self) -> frozenset[int]:
        """Their hashes are so short that many runs share each, so the text cannot be read from them."""
        if self.document is None:
            return frozenset(self.stored_grams)
        text = f" {' '.join(self.document.casefold().split())} "
        return frozenset(crc32(text[start : start + GRAM].encode()) & 0xFFFF for start in range(len(text) - GRAM + 1))

    @property
    def is_derived(self) -> bool:
        return bool(DERIVED_ID.fullmatch(self.review_id))

    @property
    def own_id(self) -> str:
        """Without the number of a repeated id, and without what a spreadsheet adds or drops."""
        return re.sub(r"^'|^0+(?=\d+(\.0+)?(#\d+)?$)|(\.0+)?(#\d+)?$", "", self.review_id)


class Changes(NamedTuple):
    """How the sources differ from the published reviews."""

    arrivals: Mapping[Seen, Sequence[Seen]]  # for each review that is followed, the new rows that could be it
    gone: set[Seen]  # the published rows that the sources lack: at least the followed ones and their rivals
    renamed: Mapping[str, str | None]  # for a product that is gone, the new one with its reviews, if there is one
    new_products: set[str]
    published: Callable[[str], Sequence[Seen]]  # a product's reviews


class Fate(NamedTuple):
    review: Seen | None  # as it is now
    copies: list[Seen]  # new rows that repeat it


def fates(published: Iterable[Seen], lost: Iterable[Seen], changes: Changes) -> dict[Seen, Fate]:
    """Each new row goes to the earlier review with the best claim on it, whether that is followed or not."""
    lost = set(lost)
    followed = {*published, *lost}
    missing = lost | changes.gone
    rivals: dict[str, list[Seen]] = {}
    for review in changes.gone - followed:
        rivals.setdefault(review.wording, []).append(review)
    arrivals = {new for review in followed for new in changes.arrivals.get(review, ())}
    pairs = [(review, new) for review in followed & missing for new in changes.arrivals.get(review, ())]
    pairs += [(rival, new) for new in arrivals for rival in rivals.get(new.wording, ())]
    claims = [(claim, old, new) for old, new in pairs if (claim := _claim(old, new, old in lost, changes))]
    # Among equal claims a followed review wins, so that in doubt a hide holds.
    claims.sort(key=lambda one: (one[0], one[1] in followed, repr(one[1:])), reverse=True)
    found: dict[Seen, Seen] = {}
    taken = set()
    for _, old, new in claims:
        if old not in found and new not in taken:
            found[old] = new
            taken.add(new)
    return {
        old: Fate(
            found.get(old) if old in missing else old,
            [new for new in changes.arrivals.get(old, ()) if new not in taken and _is_copy(old, new, changes)],
        )
        for old in followed
    }


def _claim(old: Seen, new: Seen, is_lost: bool, changes: Changes) -> tuple[float, ...] | None:
    """Returns how strongly the new row seems to be the old review, or None if it does not."""
    has_id = old.own_id == new.own_id
    has_product = new.product_id in (old.product_id, changes.renamed.get(old.product_id))
    may_have_product = has_product or (old.product_id in changes.renamed and new.product_id in changes.new_products)
    has_date = _are_of_one_day(old.posted_at, new.posted_at)
    may_have_date = has_date or old.posted_at is None or new.posted_at is None
    likeness = 1 if old.wording == new.wording else min(_likeness(old, new), 0.99)
    if likeness == 1:
        is_as_before = may_have_product and may_have_date and old.rating == new.rating and (has_date or not is_lost)
        is_plausible = len(old.grams) >= TELLING_GRAMS or is_as_before or (has_id and (may_have_product or has_date))
    elif has_id and has_product:
        # The ids may be row numbers, or be used again.
        is_rewritten = not is_lost or has_date or likeness >= EDITED
        others = [other for other in changes.published(old.product_id) if other in changes.gone]
        is_plausible = is_rewritten and all(_likeness(other, new) <= max(likeness, EDITED) for other in others)
    elif has_id:
        is_plausible = likeness >= EDITED or (may_have_product and has_date)
    elif not is_lost and may_have_product and (old.is_derived or new.is_derived):
        has_moment = has_date and old.posted_at == new.posted_at and bool(old.posted_at and old.posted_at.second)
        least = REWRITTEN if has_moment else EDITED if may_have_date else BARELY_EDITED
        is_plausible = likeness >= least and _stands_out(old, new, changes, margin=1)
    else:
        is_plausible = likeness >= BARELY_EDITED and may_have_date and _stands_out(old, new, changes, margin=2)
    # Under its own id, a review may be rewritten. So a like text with the same id outdoes a liker one with another.
    facts = has_id and has_product and likeness >= EDITED, likeness, has_product, has_id, has_date
    return (likeness == 1, *facts, old.rating == new.rating, old.review_id == new.review_id) if is_plausible else None


def _is_copy(old: Seen, new: Seen, changes: Changes) -> bool:
    """An older file may keep the old row while a newer one brings it with another product or a mended typo."""
    if len(old.grams) < TELLING_GRAMS:
        return False
    has_id = old.own_id == new.own_id
    may_have_id = old.is_derived and new.is_derived and old.posted_at == new.posted_at
    if old.wording == new.wording:
        return has_id or (may_have_id and (new.product_id in changes.new_products or new.product_id == old.product_id))
    is_near = (has_id or may_have_id) and old.product_id == new.product_id and _likeness(old, new) >= BARELY_EDITED
    return is_near and _stands_out(old, new, changes, margin=2)


def _stands_out(old: Seen, new: Seen, changes: Changes, margin: float) -> bool:
    """Tells whether the product's other reviews all differ from the new row `margin` times as much as the old one."""
    others = (other for other in changes.published(old.product_id) if other.wording != old.wording)
    distance = 1 - _likeness(old, new)
    return all(1 - _likeness(other, new) > margin * distance for other in others)


def _likeness(first: Seen, second: Seen) -> float:
    """Dice's coefficient of the runs. A text that was only added to, or cut, counts as barely edited."""
    shared, smaller = len(first.grams & second.grams), min(len(first.grams), len(second.grams))
    is_within = smaller >= TELLING_GRAMS and shared >= 0.95 * smaller
    return max(2 * shared / max(1, len(first.grams) + len(second.grams)), BARELY_EDITED * is_within)


def _are_of_one_day(first: datetime | None, second: datetime | None) -> bool:
    """An export may drop the time of day, or change its zone."""
    return first is not None and second is not None and abs(first - second) < timedelta(days=1)
