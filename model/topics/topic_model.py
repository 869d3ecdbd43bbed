"""The topics of one category. A clause raises a topic by one of its terms, or else by its meaning alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from model.ragged import firsts_of
from model.reading.record import STEP, Passages
from model.topics.vocabulary import Vocabulary
from model.topics.words import Words

NO_TOPIC = NO_TERM = -1
# Cosines with a topic's centre: for a clause with one of its terms, for a further topic of it, and for one without.
LEAST_FIT, LEAST_FURTHER_FIT, LEAST_UNNAMED_FIT = 0.08, 0.2, 0.4
# As labels. A thing is worth 1.
WORTH_OF_TRAIT, WORTH_OF_FAULT = 0.35, 0.5
# A term that is worth less, as "small" is, needs a better fit.
LEAST_WORTH, LEAST_MEASURED_FIT = 0.2, 0.3
LEAST_OBSERVED = 0.3
# A clause is this much more a complaint of the topic whose fault it names: "Delicious, if pricey."
SIDE_OF_FAULT = 0.6
MOST_TERMS_OF_NAME = 3
CLAUSES_AT_ONCE = 16_384
# Cosines are rounded, which keeps the sums of a batch from deciding anything.
DIGITS = 4


class Raised(NamedTuple):
    """A row for each topic of each clause, in the clauses' order. A clause's main topic is its first."""

    clauses: np.ndarray
    topics: np.ndarray
    terms: np.ndarray
    fits: np.ndarray
    pointing: np.ndarray
    sides: np.ndarray

    @classmethod
    def unnamed(cls, clauses: Passages, rows: np.ndarray, topics: np.ndarray, fits: np.ndarray) -> Self:
        return cls(rows, topics, np.full(len(rows), NO_TERM), fits, np.zeros(len(rows), np.int8), clauses.sides[rows])

    def joined_with(self, other: Self) -> Self:
        order = np.argsort(np.append(self.clauses, other.clauses), kind="stable")
        return type(self)._make(np.append(*both)[order] for both in zip(self, other, strict=True))


@dataclass(frozen=True)
class TopicModel:
    ids: tuple[str, ...]
    vocabulary: Vocabulary
    topic_of_term: np.ndarray  # NO_TOPIC for most
    worth_of_term: np.ndarray  # as a label, from 0 to 1
    is_fault: np.ndarray  # for each term: it complains by itself, as "pricey" does
    is_kind: np.ndarray  # for each term: it names the product itself
    is_capitalised: np.ndarray  # for each term, as German nouns are
    lens: np.ndarray  # [VECTOR_SIZE + 1, VECTOR_SIZE], see `subjects_of`
    centres: np.ndarray  # [topics, VECTOR_SIZE], at unit length

    @cached_property
    def spellings(self) -> list[str]:
        terms = zip(self.vocabulary.terms, self.is_capitalised, strict=True)
        return [term.title() if is_capitalised else term for term, is_capitalised in terms]

    def raised_by(self, clauses: Passages, texts: pa.Array) -> Raised:
        pieces = []
        for start in range(0, max(1, len(texts)), CLAUSES_AT_ONCE):
            some = slice(start, start + CLAUSES_AT_ONCE)
            raised = self._raised_by(clauses.take(some), texts[some])
            pieces.append(raised._replace(clauses=start + raised.clauses))
        return Raised._make(map(np.concatenate, zip(*pieces, strict=True)))

    def _raised_by(self, clauses: Passages, texts: pa.Array) -> Raised:
        subjects = subjects_of(clauses.vectors, self.lens)
        owners, terms, pointing, is_negated, touches_next = self.vocabulary.uses_in(Words.of(texts))
        topics = self.topic_of_term[terms]
        has_topic, fits, worths = topics != NO_TOPIC, np.zeros(len(terms)), self.worth_of_term[terms]
        fits[has_topic] = np.einsum("ij,ij->i", subjects[owners[has_topic]], self.centres[topics[has_topic]])
        fits = fits.round(DIGITS)
        # In "cookie dough ice cream", the things only say which product is meant.
        names_it, may_name_it = self.is_kind[terms], touches_next & (worths > WORTH_OF_FAULT)
        for _ in range(MOST_TERMS_OF_NAME):
            names_it |= may_name_it & np.roll(names_it, -1)
        topics = np.where(names_it, NO_TOPIC, topics)
        pairs = owners * len(self.ids) + topics
        blamed = pairs[self.is_fault[terms] & ~is_negated & (topics != NO_TOPIC)]
        blames = np.isin(pairs, blamed, kind="table")
        rows = np.flatnonzero(
            (topics != NO_TOPIC) & ((fits >= np.where(worths > LEAST_WORTH, LEAST_FIT, LEAST_MEASURED_FIT)) | blames)
        )
        rows = rows[np.lexsort((-(fits + 0.2 * worths)[rows], owners[rows]))]
        rows = rows[firsts_of(pairs[rows])]
        is_main = np.diff(owners[rows], prepend=-1) != 0
        rows = rows[is_main | blames[rows] | ((fits[rows] >= LEAST_FURTHER_FIT) & (worths[rows] > WORTH_OF_FAULT))]
        sides = clauses.sides[owners] - SIDE_OF_FAULT * blames
        named = Raised._make(column[rows] for column in (owners, topics, terms, fits, pointing, sides))

        may_raise = clauses.observed >= LEAST_OBSERVED
        may_raise[named.clauses] = False
        may_raise[owners[names_it & has_topic]] = False
        cosines = subjects[may_raise] @ self.centres.T
        is_near = cosines.max(1).round(DIGITS) >= LEAST_UNNAMED_FIT
        others, cosines = np.flatnonzero(may_raise)[is_near], cosines[is_near].round(DIGITS)
        return named.joined_with(Raised.unnamed(clauses, others, cosines.argmax(1), cosines.max(1)))


def subjects_of(vectors: np.ndarray, lens: np.ndarray) -> np.ndarray:
    """Returns what passages are about, at unit length: their vectors without their side and what all of them share."""
    return at_unit_length(vectors @ (STEP * lens[:-1]) + lens[-1])


def at_unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
