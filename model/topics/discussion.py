"""The topics that some whole products show, from their reviews' mentions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from model.ragged import firsts_of, pair_numbers
from model.topics.edits import MERGE, Edit, regrouped, renamed, with_added, without_blocked_quotes
from model.topics.labels import Labels, labels_of, says_its_label, shown_topics
from model.topics.own_words import with_own_complaints, without_kinds
from model.topics.said import Names, Reviews, Said


class Shown(NamedTuple):
    said: Said
    labels: pa.Array  # for each of its rows
    is_quotable: np.ndarray  # Marks the rows that use the reviewers' label, whatever the shop calls it.
    translations: Labels  # those that differ in another language


@dataclass(frozen=True)
class Discussion:
    reviews: Reviews
    said: Said
    names: Names
    edits: Sequence[Edit]
    hazards: pa.ListArray  # those that each review may report

    @classmethod
    def of(cls, reviews: Reviews, mentions: pa.ListArray, hazards: pa.ListArray, edits: Sequence[Edit] = ()) -> Self:
        names = Names()
        said = with_own_complaints(without_kinds(Said.of(reviews, mentions, names), reviews, names), reviews, names)
        said = without_blocked_quotes(with_added(said, reviews, names, edits), reviews, edits)
        # Numbers break ties, and must not depend on the other products here.
        names.numbers_of(edit.text.lower() for edit in edits if edit.action == MERGE)
        numbers = names.sort()
        said = said._replace(topics=numbers[said.topics], terms=numbers[said.terms])
        return cls(reviews, said, names, edits, hazards)

    def shown(self, is_counted: np.ndarray) -> Shown:
        """`is_counted` marks reviews."""
        reviews, names, edits = self.reviews, self.names, self.edits
        said = self.said.take(is_counted[self.said.reviews])
        if edits:
            said = regrouped(said, labels_of(shown_topics(said), reviews, names), reviews, names, edits)
        said = shown_topics(said)
        own_labels = labels_of(said, reviews, names)
        labels = renamed(own_labels, reviews, names, edits)

        topics = pair_numbers(np.append(labels.products, said.products), np.append(labels.topics, said.topics))
        of_labels, of_said = np.split(topics, [len(labels.products)])
        firsts = firsts_of(of_labels)
        usual = np.full(len(topics), -1)
        usual[of_labels[firsts]] = firsts
        differs = np.flatnonzero(np.array(labels.labels) != np.array(labels.labels.take(usual[of_labels])))
        has_label = usual[of_said] >= 0
        translations = Labels._make(column.take(differs) for column in labels)
        said, rows = said.take(has_label), usual[of_said[has_label]]
        is_quotable = says_its_label(said, own_labels.labels.take(rows), names)
        return Shown(said, labels.labels.take(rows), is_quotable, translations)
