"""Turns one of the shop's own columns into a number that trees can split on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.context.cells import numbers_in

SHARE_OF_NUMBERS = 0.9
# A rarer category is neutral, and the model does not keep its name.
LEAST_REVIEWS = 20
# The means of many more would hold much of the very votes that the trees then learn from.
MOST_CATEGORIES = 32
PRIOR_REVIEWS = 50


def holds_numbers(cells: pa.Array) -> bool:
    """Truth values count as categories, since an empty cell among them may well mean no."""
    numbers = numbers_in(cells.filter(pc.not_equal(cells, "")))
    is_number = ~np.isnan(numbers)
    return len(np.unique(numbers[is_number])) > 2 and is_number.mean() >= SHARE_OF_NUMBERS


@dataclass(frozen=True)
class Column:
    name: str
    neutral: float  # stands in for a value that is missing or unknown
    categories: dict[str, float] | None = None  # each one's mean of the relative votes. None for numbers

    @classmethod
    def fit(cls, name: str, cells: pa.Array, relative_votes: np.ndarray) -> Self:
        if holds_numbers(cells):
            return cls(name, float(np.nanmedian(numbers_in(cells))))
        distinct = cells.drop_null().dictionary_encode()
        rows, votes = distinct.indices.to_numpy(), relative_votes[cells.is_valid().to_numpy(zero_copy_only=False)]
        counts = np.bincount(rows)
        means = np.bincount(rows, votes) / (counts + PRIOR_REVIEWS)
        found = zip(distinct.dictionary.to_pylist(), means.round(6).tolist(), counts, strict=True)
        commonest = sorted(found, key=lambda one: (-one[2], one[0]))[:MOST_CATEGORIES]
        categories = {cell: mean for cell, mean, count in commonest if count >= LEAST_REVIEWS}
        return cls(name, next(iter(categories.values()), 0.0), categories)

    def values(self, cells: pa.Array) -> np.ndarray:
        if self.categories is None:
            return np.nan_to_num(numbers_in(cells), nan=self.neutral)
        places = pc.index_in(cells, pa.array(self.categories, pa.string())).fill_null(-1).to_numpy()
        return np.array([*self.categories.values(), self.neutral])[places]

    def in_words(self, cell: str | None) -> str:
        if self.categories is None:
            return f"{self.name} is {cell or 'empty'}, where {self.neutral:g} is usual"
        words = {"": "empty", "0": "no", "1": "yes"} if set(self.categories) <= {"", "0", "1"} else {"": "empty"}
        return f"{self.name} is {words.get(cell or '', f'“{cell}”')}"
