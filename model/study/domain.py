"""A data set or one of its categories, with its labels and split."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from model.keys import key_of
from model.study.bootstrap import Bootstrap
from model.study.texts import Texts


class LabelledTexts(NamedTuple):
    """What a model learns from."""

    texts: Texts
    values: np.ndarray
    helpful: np.ndarray


@dataclass(frozen=True, eq=False)
class Reviews:
    """One split's reviews, in the order of a hash of their ids, so that the first few are a random sample."""

    texts: Texts
    facts: pa.Table  # product_id, review_id, value, helpful, votes (behind the label), up_votes, age (days, or NaN)
    context: np.ndarray  # [reviews, values], as model/context makes them. There may be no values

    def __len__(self) -> int:
        return len(self.facts)

    def __getitem__(self, column: str) -> np.ndarray:
        return self.facts[column].to_numpy()

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.texts.take(rows), self.facts.take(rows), self.context[rows])

    def first(self, count: int | None) -> Self:
        return self if count is None or count >= len(self) else self.take(np.arange(count))

    @property
    def labelled_texts(self) -> LabelledTexts:
        return LabelledTexts(self.texts, self["value"], self["helpful"])

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self["product_id"])

    @cached_property
    def digest(self) -> str:
        numbers = (
            column.tobytes() for column in (self["value"], self["helpful"], self.texts.title_sizes, self.context)
        )
        return key_of(*numbers, *self.texts.written.cast(pa.binary()).to_pylist()).hex()


@dataclass(frozen=True, eq=False)
class Domain:
    name: str
    label: str
    meaning: str  # of the label, in words
    is_synthetic: bool
    labelled: int  # reviews, before any sampling
    train: Reviews
    dev: Reviews
    test: Reviews

    @property
    def splits(self) -> tuple[Reviews, Reviews, Reviews]:
        return self.train, self.dev, self.test

    def __getitem__(self, column: str) -> np.ndarray:
        return np.concatenate([reviews[column] for reviews in self.splits])

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self["product_id"])
