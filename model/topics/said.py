"""What the reviews of some whole products say, as topics, highlights and alerts are made from it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.junk.unfit import are_indecent, are_unfit
from model.ragged import firsts_of, pair_numbers
from model.reading.record import Passages
from model.text.split import Spans
from model.topics.topic_model import NO_TOPIC, TopicModel


@dataclass(frozen=True)
class Reviews:
    """Those of a product lie together. The first four fields have a row for each product, and `passages` its own."""

    ids: pa.Array
    titles: pa.Array
    categories: pa.Array
    models: Sequence[TopicModel | None]
    products: np.ndarray  # numbered from 0
    documents: pa.Array
    languages: pa.Array
    ratings: np.ndarray
    passages: Passages  # whose owners are the reviews

    @cached_property
    def is_unfit(self) -> np.ndarray:
        """Marks the passages that no page may quote."""
        texts, owners = self.passages.spans.texts(self.documents), self.passages.owners
        names = pc.binary_join_element_wise(self.titles, self.categories, " ", null_handling="replace")
        return are_unfit(texts, owners, self.languages.take(owners)) | are_indecent(texts, self.products[owners], names)

    def each_model(self) -> Iterator[tuple[TopicModel, np.ndarray]]:
        """Also marks the products that it serves."""
        for model in {id(model): model for model in self.models if model}.values():
            yield model, np.array([other is model for other in self.models])

    def languages_spoken(self) -> tuple[pa.Array, np.ndarray]:
        """Returns each review's language, and the share of its product's reviews that are in it.

        Where a text is too short to tell, it is most likely in the product's commonest.
        """
        is_known = self.languages.is_valid().to_numpy(zero_copy_only=False)
        ranks = pc.rank(self.languages, tiebreaker="dense").to_numpy().astype(int)
        speakers = np.bincount(pairs := pair_numbers(self.products, ranks))[pairs]
        order = np.lexsort((ranks, -speakers, ~is_known, self.products))
        rows = np.where(is_known, np.arange(len(ranks)), order[firsts_of(self.products[order])][self.products])
        return self.languages.take(rows), np.bincount(pairs[rows])[pairs[rows]] / np.bincount(self.products)[
            self.products
        ]


class Names(dict[str, int]):
    """Numbers the ids of topics and the spellings of terms, whichever category they are from."""

    def numbers_of(self, names: Iterable[str]) -> np.ndarray:
        return np.array([self.setdefault(name, len(self)) for name in names], np.int64)

    def sort(self) -> np.ndarray:
        """Numbers them anew by the alphabet, and returns the new number for each old one. The last serves NO_TOPIC."""
        old = list(self)
        self.clear()
        self.numbers_of(sorted(old))
        return np.append(self.numbers_of(old), NO_TOPIC)

    def of(self, numbers: np.ndarray) -> pa.Array:
        return pa.array(list(self), pa.string()).take(numbers)


class Said(NamedTuple):
    """A row for each topic of each clause, in the order of the reviews."""

    products: np.ndarray
    reviews: np.ndarray
    passages: np.ndarray
    quotes: pa.Array
    sides: np.ndarray
    tells: np.ndarray
    topics: np.ndarray  # the number of its id, or NO_TOPIC
    terms: np.ndarray  # the number of the term that raised it, or NO_TERM
    worths: np.ndarray  # of that term as a label
    fits: np.ndarray
    pointing: np.ndarray

    @classmethod
    def of(cls, reviews: Reviews, lists: pa.ListArray, names: Names) -> Self:
        """`lists` holds each review's mentions."""
        rows = pc.list_parent_indices(lists).to_numpy()
        columns = (column.to_numpy(zero_copy_only=False) for column in lists.flatten().flatten())
        starts, sizes, passages, tells, own_topics, own_terms, fits, pointing, sides = columns
        products = reviews.products[rows]
        topics, terms = np.full((2, len(rows)), NO_TOPIC)
        worths = np.zeros(len(rows))
        for model, is_served in reviews.each_model():
            is_own = is_served[products]
            # The last place serves NO_TOPIC and NO_TERM.
            topics[is_own] = np.append(names.numbers_of(model.ids), NO_TOPIC)[own_topics[is_own]]
            terms[is_own] = np.append(names.numbers_of(model.spellings), NO_TOPIC)[own_terms[is_own]]
            worths[is_own] = np.append(model.worth_of_term, 0)[own_terms[is_own]]
        passages = passages + np.searchsorted(reviews.passages.owners, rows)
        quotes = Spans(rows, starts, sizes).texts(reviews.documents)
        sides, tells, fits = (column.astype(np.float32) for column in (sides, tells, fits))
        return cls(products, rows, passages, quotes, sides, tells, topics, terms, worths, fits, pointing)

    @property
    def polarities(self) -> np.ndarray:
        """1 for praise, -1 for a complaint and 0 for neither. Only the words decide."""
        return np.sign(self.sides).astype(np.int8)

    @property
    def clauses(self) -> np.ndarray:
        """A number for each row's clause."""
        return pair_numbers(self.passages, self.quotes.dictionary_encode().indices.to_numpy())

    def distinct(self) -> Self:
        """Keeps the first row for each topic of a clause."""
        return self.take(firsts_of(pair_numbers(self.clauses, self.topics)))

    def take(self, rows: np.ndarray) -> Self:
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return type(self)._make(column.take(rows) for column in self)

    def joined_with(self, other: Self) -> Self:
        both = (
            pa.concat_arrays(two) if isinstance(two[0], pa.Array) else np.append(*two)
            for two in zip(self, other, strict=True)
        )
        said = type(self)._make(both)
        return said.take(np.argsort(said.passages, kind="stable"))
