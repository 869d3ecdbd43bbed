"""What reviews say about each topic, in the form that pages are built from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from model.topics.topic_model import MENTION
from pipelines.stages.topics import Topics


@dataclass(frozen=True)
class Mentions:
    """Each matrix is [reviews, topics]. The topics of a review are those of its product's category."""

    lists: pa.ListArray  # of MENTION, for each review
    label_sets: Sequence[Sequence[str]]
    set_of_review: np.ndarray
    praise: sparse.csr_array
    complaint: sparse.csr_array
    named: sparse.csr_array

    @classmethod
    def of(cls, topics: Topics | None, reviews_by_bucket: dict[int, pa.Table]) -> Self:
        count = sum(map(len, reviews_by_bucket.values()))
        lists = pa.ListArray.from_arrays(np.zeros(count + 1, np.int32), pa.array([], MENTION))
        label_sets: Sequence[Sequence[str]] = [()]
        set_of_review = np.zeros(count, int)
        if topics:
            found = pa.concat_tables(topics.of(bucket, reviews) for bucket, reviews in reviews_by_bucket.items())
            lists = found["mentions"].combine_chunks()
            label_sets = topics.stored.card.labels
            set_of_review = found["topic_set"].to_numpy()

        mentions = lists.flatten()
        cells = pc.list_parent_indices(lists).to_numpy(), mentions.field("topic").to_numpy()
        shape = count, max(map(len, label_sets))
        fit = mentions.field("fit").to_numpy()
        is_complaint = mentions.field("sentiment").to_numpy() < 0
        is_named = mentions.field("is_named").to_numpy(zero_copy_only=False)
        matrices = (sparse.csr_array((fit * mask, cells), shape) for mask in (~is_complaint, is_complaint, is_named))
        return cls(lists, label_sets, set_of_review, *matrices)

    def labels_for(self, row: int) -> Sequence[str]:
        return self.label_sets[self.set_of_review[row]]
