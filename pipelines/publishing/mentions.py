"""What the reviews of some whole groups of variants discuss, in the form that pages are built from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from model.ragged import firsts_of, offsets_of, pair_numbers
from model.reading.record import Passages
from model.text.documents import documents_of
from model.topics.discussion import Discussion
from model.topics.said import Reviews
from model.topics.topic_model import NO_TERM
from pipelines.catalogue.catalogue import product_numbers
from pipelines.matching.checker import Findings
from pipelines.registry.topics import SHARED
from pipelines.stages.topics import Topics


def discussion_of(topics: Topics, tables: dict[int, pa.Table], findings: dict[int, Findings]) -> Discussion:
    """`tables` holds the reviews of each bucket, and those of a product lie together."""
    named, passages = [], []
    before = 0
    for bucket, own in tables.items():
        firsts = own.take(firsts_of(product_numbers(own)))
        products = topics.catalogue.products_named(
            bucket, firsts["product_id"].combine_chunks(), ["product_id", "title"]
        )
        named.append(products.append_column("category", topics.catalogue.categories(bucket, firsts)))
        read = findings[bucket].passages
        passages.append(read._replace(owners=before + read.owners))
        before += len(own)
    table, products = pa.concat_tables(tables.values()), pa.concat_tables(named)
    ids, titles, categories = (column.combine_chunks() for column in products.columns)
    sets = topics.sent.load().sets
    reviews = Reviews(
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
    found = pa.concat_tables(topics.of(bucket, own) for bucket, own in tables.items())
    return Discussion.of(reviews, found["mentions"].combine_chunks(), found["hazards"].combine_chunks(), topics.edits)


@dataclass(frozen=True)
class Mentions:
    """Each matrix is [reviews, topics]. The topics of a review are those of its group."""

    labels: Sequence[Sequence[str]]  # of each group
    praise: sparse.csr_array
    complaint: sparse.csr_array
    named: sparse.csr_array

    @classmethod
    def of(cls, discussion: Discussion | None, groups: np.ndarray, is_counted: np.ndarray) -> Self:
        count = groups.max() + 1
        if discussion is None:
            return cls([()] * count, *[sparse.csr_array((len(groups), 0))] * 3)
        said, labels, *_ = discussion.shown(is_counted)
        pairs = pair_numbers(groups[said.reviews], said.topics)
        firsts = np.unique(pairs, return_index=True)[1]
        offsets = offsets_of(groups[said.reviews[firsts]], count)
        cells, shape = (said.reviews, pairs - offsets[groups[said.reviews]]), (len(groups), np.diff(offsets).max())
        masks = said.sides >= 0, said.sides < 0, said.terms != NO_TERM
        matrices = (sparse.csr_array(((0.5 + said.fits) * mask, cells), shape) for mask in masks)
        return cls(pa.ListArray.from_arrays(offsets, labels.take(firsts)).to_pylist(), *matrices)
