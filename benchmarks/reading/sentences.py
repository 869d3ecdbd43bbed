"""Finds what was read of the sentences that people judged. Their sentences are not always our passages."""

from collections import defaultdict
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from benchmarks.reading.shops import Shop
from model.reading.record import Passages
from model.text.documents import documents_of
from pipelines.stages.embed import passages_in


class Read(NamedTuple):
    """For each sentence, the mean of its passages by size. It is 0 for a sentence without any."""

    sides: np.ndarray
    tells: np.ndarray
    is_encoded: np.ndarray


def read_in(shop: Shop, sentences: pa.Table, from_word_vectors: bool = False) -> Read:
    """The shop's reviews are these sentences, joined by spaces. By default this gives what the stage embed stored."""
    rows_of = defaultdict(list)
    for row, review in enumerate(sentences["review_id"].to_pylist()):
        rows_of[review].append(row)
    texts, record = sentences["text"].to_pylist(), shop.record
    found = np.zeros((len(sentences), len(Read._fields)))
    for bucket in shop.catalogue.buckets:
        reviews = shop.catalogue.reviews(bucket, ["review_id", "text_key", "title", "text"])
        documents = documents_of(reviews)
        stored = passages_in(record, bucket, reviews["text_key"])
        passages = shop.from_word_vectors(documents) if from_word_vectors else stored
        for number, review in enumerate(reviews["review_id"].to_pylist()):
            if rows := rows_of.get(review):
                edges = _edges([texts[row] for row in rows], documents[number].as_py())
                found[rows] = _means(passages.take(passages.owners == number), edges)
    return Read(*found.T)


def _edges(sentences: list[str], document: str) -> np.ndarray:
    """Returns the byte at which each sentence starts, and the document's end. Ingest may have changed the text."""
    written, stored = " ".join(sentences).encode(), document.encode()
    edges = np.cumsum([0, *(len(sentence.encode()) + 1 for sentence in sentences)])
    if written == stored:
        return edges
    before, after = written.split(b" "), stored.split(b" ")
    pairs = [(step[1], step[3]) for step in SequenceMatcher(None, before, after, autojunk=False).get_opcodes()]
    old, new = np.transpose([*pairs, (len(before), len(after))])
    old_starts, new_starts = (np.cumsum([0, *(len(word) + 1 for word in words)]) for words in (before, after))
    moved = np.interp(edges, old_starts[old], new_starts[new])
    return np.array([0, *moved[1:-1], len(stored)])


def _means(passages: Passages, edges: np.ndarray) -> np.ndarray:
    starts, ends = passages.starts, passages.starts + passages.sizes
    shared = (np.minimum(edges[1:, None], ends) - np.maximum(edges[:-1, None], starts)).clip(0)
    values = np.column_stack([passages.sides, passages.tells, passages.is_encoded])
    return shared @ values / shared.sum(1, keepdims=True).clip(1)
