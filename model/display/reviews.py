"""What a page is built from: the reviews of some whole groups of variants. A product alone is a group of one."""

from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np


@dataclass(frozen=True)
class PageReviews:
    """Each field has a row for each review. A number that is not known is NaN."""

    groups: np.ndarray  # numbered from 0
    ratings: np.ndarray
    votes: np.ndarray
    down_votes: np.ndarray
    verified: np.ndarray  # 1 or 0
    posted: np.ndarray  # in days, where 0 is the end of the date that is ranked
    ages: np.ndarray  # in days, when the catalogue's votes were counted
    languages: np.ndarray  # codes, or ""
    sketches: np.ndarray
    text_keys: np.ndarray  # a hash of the whole text
    reviewers: np.ndarray  # a hash, or 0 if it is not known who wrote it
    is_hidden: np.ndarray
    has_details: np.ndarray  # personal ones. It keeps its rank, but leads no page
    is_incentivized: np.ndarray
    lengths: np.ndarray  # in characters
    has_excerpt: np.ndarray
    points: np.ndarray  # those of its excerpt
    focus: np.ndarray  # how far all of its text keeps to telling of the product, from about 0 to 1

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


class Pin(NamedTuple):
    row: int
    position: int | None  # None takes the first free place
