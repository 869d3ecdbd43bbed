"""The control arm: a stable share of the products, whose pages stay in the shop's own sort."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from model.display.merit import places_by
from model.display.reviews import PageReviews
from model.keys import key_of, seeds_of

ShopSort = Literal["votes", "newest", "longest"]
SORT_NAMES: dict[ShopSort, str] = {"votes": "most votes first", "newest": "newest first", "longest": "longest first"}
RANKED, CONTROL = "ranked", "control"
CONTROL_REASON = "the shop's own sort"


@dataclass(frozen=True)
class ControlSettings:
    """The table [control]."""

    share: float = 0
    sort: ShopSort = "votes"
    outcomes: str | None = None  # a file with the shop's own outcome for each product

    def __post_init__(self) -> None:
        if not 0 <= self.share < 1:
            raise ValueError("share must be at least 0 and less than 1, such as 0.2 for a fifth of the products")

    def holds(self, groups: Iterable[str]) -> np.ndarray:
        """Marks the groups of variants that are in the control. A larger share keeps those of a smaller one."""
        return seeds_of([key_of(b"control", group.encode()) for group in groups]) / 2.0**64 < self.share


def places_in_sort(sort: ShopSort, reviews: PageReviews, id_order: np.ndarray) -> np.ndarray:
    """Returns each review's place in its group. Ties go to the newer review, then by id. Hidden reviews come last."""
    first_key = {"votes": -reviews.votes, "newest": 0 * reviews.lengths, "longest": -reviews.lengths}[sort]
    newest_first = -np.nan_to_num(reviews.posted, nan=-np.inf)
    return places_by((id_order, newest_first, first_key, reviews.is_hidden), reviews.groups)
