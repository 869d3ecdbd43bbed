"""The topics of one category, and how a passage is given one of them from its words alone.

Each term has a vector in which nouns count most and verdicts not at all. A passage's is the sum of its terms' vectors.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.ragged import offsets_of
from model.reading.record import Kind, Passages
from model.topics.terms import Terms

NO_TOPIC = -1
# A passage has a topic if its vector reaches this far towards the topic's centre, and at this cosine or more.
LEAST_EVIDENCE = 0.25
LEAST_COSINE = 0.4
LEAST_BYTES = 6
WITHOUT_TOPICS = [Kind.FILLER, Kind.ADVERT, Kind.DISCLOSURE, Kind.UNRELATED]

MENTION = pa.struct(
    {
        "quote": pa.string(),
        "topic": pa.int16(),  # its place among the labels
        "is_named": pa.bool_(),  # it uses a word of the topic's label
        "fit": pa.float32(),  # the cosine with the topic's centre
        "sentiment": pa.float32(),  # its side
        "substance": pa.float32(),  # how much it tells
    }
)


class Assignment(NamedTuple):
    topics: np.ndarray
    fits: np.ndarray


@dataclass(frozen=True)
class TopicModel:
    labels: tuple[str, ...]
    terms: np.ndarray  # sorted hashes
    term_vectors: np.ndarray  # [terms, size]
    centres: np.ndarray  # [clusters, size], at unit length
    topic_of_centre: np.ndarray  # NO_TOPIC for a cluster that has no name

    def mentions_in(self, documents: pa.Array, passages: Passages) -> pa.ListArray:
        """Returns, for each document, a MENTION for every passage that has a topic."""
        rows, quotes = quotable(documents, passages)
        topics, fits, is_named = self._assigned(Terms.of(quotes))
        columns = [quotes, topics, is_named, fits, passages.sides[rows], passages.tells[rows]]
        arrays = [pa.array(column, field.type) for column, field in zip(columns, MENTION, strict=True)]
        has_topic = topics != NO_TOPIC
        owners = passages.owners[rows[has_topic]]
        mentions = pa.StructArray.from_arrays(arrays, fields=list(MENTION)).filter(has_topic)
        return pa.ListArray.from_arrays(offsets_of(owners, len(documents)), mentions)

    def _assigned(self, terms: Terms) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Returns each passage's topic, how well it fits, and whether it uses a word of the topic's label.

        A passage that is near no named cluster still has a topic if it holds a whole label.
        """
        clusters, fits = nearest_clusters(terms.matrix(self.terms), self.term_vectors, self.centres)
        topics = np.where(clusters == NO_TOPIC, NO_TOPIC, self.topic_of_centre[clusters])
        if not self.labels:
            return topics, fits, np.zeros(len(topics), bool)
        of_labels = Terms.of(self.labels)
        vocabulary = np.unique(of_labels.hashes)
        labels = of_labels.matrix(vocabulary).toarray()
        used = terms.matrix(vocabulary) @ labels.T
        held = np.where(used == labels.sum(1), used, 0)
        by_label = (topics == NO_TOPIC) & held.any(1)
        topics = np.where(by_label, held.argmax(1), topics)
        return topics, np.where(by_label, LEAST_COSINE, fits), used[np.arange(len(topics)), topics] > 0


def nearest_clusters(matrix: np.ndarray, term_vectors: np.ndarray, centres: np.ndarray) -> Assignment:
    """`matrix` is sparse, so each row is summed alone, and no result depends on the other passages."""
    evidence = matrix @ (term_vectors @ centres.T)
    strongest = evidence.max(1)
    cosines = strongest / np.linalg.norm(matrix @ term_vectors, axis=1).clip(1e-6)
    is_clear = (strongest >= LEAST_EVIDENCE) & (cosines >= LEAST_COSINE)
    return Assignment(np.where(is_clear, evidence.argmax(1), NO_TOPIC), cosines)


def quotable(documents: pa.Array, passages: Passages) -> tuple[np.ndarray, pa.Array]:
    """Returns the rows of the passages that may have a topic, and their words. No quote carries a link onto a page."""
    quotes = passages.spans.texts(documents)
    is_kept = (passages.sizes >= LEAST_BYTES) & ~np.isin(passages.kinds, WITHOUT_TOPICS)
    is_kept &= ~pc.match_substring(quotes, "://").to_numpy(zero_copy_only=False)
    return np.flatnonzero(is_kept), quotes.filter(is_kept)
