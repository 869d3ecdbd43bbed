"""What the reviews of some whole groups of variants discuss, in the form that pages are built from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.display.points import no_points, points_of
from model.excerpts.worth import unread
from model.ragged import distinct_counts, firsts_of, offsets_of, pair_numbers
from model.reading.record import Passages
from model.text.documents import documents_of
from model.text.split import split
from model.topics.discussion import Discussion
from model.topics.said import Reviews
from pipelines.catalogue.catalogue import Catalogue, product_numbers
from pipelines.matching.checker import Findings
from pipelines.registry.topics import SHARED
from pipelines.stages.topics import Topics

# A label that is worth less, such as "small" or "broke", would make no sense in a place's reason.
WORTH_OF_A_THING = 0.9


def reviews_of(
    catalogue: Catalogue, topics: Topics | None, tables: dict[int, pa.Table], findings: dict[int, Findings]
) -> Reviews:
    """`tables` holds the reviews of each bucket, and those of a product lie together."""
    named, passages = [], []
    before = 0
    for bucket, own in tables.items():
        firsts = own.take(firsts_of(product_numbers(own)))
        named.append(catalogue.products_named(bucket, firsts["product_id"], ["product_id", "title", "category"]))
        is_read = bucket in findings and findings[bucket].texts
        read = findings[bucket].passages if is_read else unread(split(documents_of(own)))
        passages.append(read._replace(owners=before + read.owners))
        before += len(own)
    table, products = pa.concat_tables(tables.values()), pa.concat_tables(named)
    ids, titles, categories = (column.combine_chunks() for column in products.columns)
    sets = topics.sent.load().sets if topics else {SHARED: None}
    return Reviews(
        ids,
        pc.coalesce(titles, ids),
        categories,
        [sets.get(category, sets[SHARED]) for category in categories.to_pylist()],
        product_numbers(table),
        documents_of(table).cast(pa.large_string()),
        table["language"].combine_chunks(),
        table["rating"].to_numpy(),
        Passages.joined(passages),
    )


def discussion_of(topics: Topics, tables: dict[int, pa.Table], reviews: Reviews) -> Discussion:
    found = pa.concat_tables(topics.of(bucket, own) for bucket, own in tables.items())
    return Discussion.of(reviews, found["mentions"].combine_chunks(), found["hazards"].combine_chunks(), topics.edits)


@dataclass(frozen=True)
class Mentions:
    """A group's topics are numbered from the one that most of its reviews raise."""

    labels: Sequence[Sequence[str]]  # of each group's topics
    points: np.ndarray  # of each passage

    @classmethod
    def of(cls, reviews: Reviews, discussion: Discussion | None, groups: np.ndarray, is_counted: np.ndarray) -> Self:
        count, passages = groups.max() + 1, len(reviews.passages.owners)
        if discussion is None:
            return cls([()] * count, no_points(passages))
        said, labels, says_label, _ = discussion.shown(is_counted)
        pairs = pair_numbers(groups[said.reviews], said.topics)
        firsts = np.unique(pairs, return_index=True)[1]
        voices = distinct_counts(pairs, said.reviews, len(firsts))
        order = np.lexsort((said.topics[firsts], -voices, groups[said.reviews[firsts]]))
        offsets = offsets_of(groups[said.reviews[firsts]], count)
        topics = np.argsort(order)[pairs] - offsets[groups[said.reviews]]
        is_named = says_label & (said.sides != 0) & (said.worths >= WORTH_OF_A_THING)
        points = points_of(said.passages, passages, topics, is_named, said.sides)
        return cls(pa.ListArray.from_arrays(offsets, labels.take(firsts[order])).to_pylist(), points)
