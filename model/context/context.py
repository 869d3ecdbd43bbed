"""The context of each review as numbers, and in words."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from model.context.cells import unpacked
from model.context.columns import Column
from model.context.records import Authorship, Records, relative_votes
from model.context.settings import SignalSettings
from model.labels import log_votes, votes_of

# The catalogue's columns that it is read from.
CONTEXT_COLUMNS = ["product_id", "group_id", "posted_at", "reviewer", "own_cells"]
RECORD = "reviewer's record"


@dataclass(frozen=True)
class Context:
    records: Records | None
    columns: tuple[Column, ...]

    @classmethod
    def fit(cls, reviews: pa.Table, settings: SignalSettings) -> Self:
        """`reviews` are those of whole train products, with CONTEXT_COLUMNS, votes and label."""
        authorship = Authorship.of(reviews)
        products = reviews["product_id"].combine_chunks().dictionary_encode().indices.to_numpy()
        votes = relative_votes(log_votes(votes_of(reviews["votes"], reviews["label"])), authorship.seconds, products)
        records = Records.of(authorship, votes)
        columns = tuple(Column.fit(name, unpacked(reviews["own_cells"], name), votes) for name in settings.columns)
        return cls(records if settings.records and records.before(authorship)[1].any() else None, columns)

    @property
    def names(self) -> list[str]:
        """Those of the reasons that its parts give."""
        return [RECORD] * bool(self.records) + [f"column {column.name}" for column in self.columns]

    @property
    def neutral(self) -> np.ndarray:
        """The values of a review of which nothing is known."""
        return np.array([0.0] * bool(self.records) + [column.neutral for column in self.columns], np.float32)

    def values(self, reviews: pa.Table) -> np.ndarray:
        """Returns [reviews, names]."""
        found = [self.records.before(Authorship.of(reviews))[0]] if self.records else []
        found += [column.values(unpacked(reviews["own_cells"], column.name)) for column in self.columns]
        return np.array(found, np.float32).reshape(len(found), len(reviews)).T

    def in_words(self, reviews: pa.Table) -> list[list[str]]:
        """Returns [names, reviews]."""
        found = [list(map(_record_in_words, *self.records.before(Authorship.of(reviews))))] if self.records else []
        for column in self.columns:
            found.append(list(map(column.in_words, unpacked(reviews["own_cells"], column.name).to_pylist())))
        return found


def _record_in_words(record: float, count: int) -> str:
    reviews = "earlier review of another product" if count == 1 else f"{count:,} earlier reviews of other products"
    return f"their {reviews} got {'more' if record > 0 else 'fewer'} votes than usual"
