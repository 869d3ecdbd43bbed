"""Fits a category's topics. A topic is a common term, with the terms that mean the same and stand in like passages."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
from scipy import sparse

from model.ragged import firsts_of, positions_of
from model.reading.reader import Encode, Reader
from model.reading.record import STEP, VECTOR_SIZE, Passages
from model.topics.clauses import may_have_topic
from model.topics.terms import Sample, Terms, terms_of
from model.topics.topic_model import NO_TOPIC, WORTH_OF_FAULT, WORTH_OF_TRAIT, TopicModel, at_unit_length, subjects_of
from model.topics.word_classes import Classifier

LEAST_PASSAGES = 20
MOST_PASSAGES = 60_000
PASSAGES_OF_A_REVIEW = 24
MOST_TOPICS = 300
# How surely a term must be a thing, a trait or a fault to join a topic, and to found one.
LEAST_TO_JOIN, LEAST_TO_FOUND = 0.55, 0.72
# The likeness at which a thing joins a topic, in samples of these sizes. Few passages make any two terms seem unlike.
SAMPLE_SIZES, SAME_THING = (1000, 30_000), (0.38, 0.6)
# A trait or a fault makes a poor topic by itself, so it joins one sooner.
EASIER_FOR_TRAIT = 0.15
WEIGHT_OF_CONTEXT = 0.75
PRIOR_USES = 1


def fit_topics(
    sample: Sample, reader: Reader, classifier: Classifier, encode: Encode, earlier_ids: Collection[str] = ()
) -> TopicModel | None:
    """Returns None if the sample says too little."""
    passages = sample.passages
    if len(passages.owners) < LEAST_PASSAGES or (terms := terms_of(sample, classifier, encode)) is None:
        return None
    lens = _lens(passages.vectors, reader.heads[:-1, 0])
    subjects = subjects_of(passages.vectors, lens)
    rows = np.flatnonzero(terms.things + terms.traits + terms.faults + terms.measures >= LEAST_TO_JOIN)
    if not len(rows):
        return None

    # A passage with many terms says little of each.
    uses = terms.uses[rows] / terms.uses[rows].sum(0).clip(1)
    alone = at_unit_length((terms.meanings[rows] - terms.meanings[rows].mean(0)) @ reader.basis @ lens[:-1])
    contexts = uses @ subjects + PRIOR_USES * alone
    views = alone, at_unit_length(contexts)
    likeness = (1 - WEIGHT_OF_CONTEXT) * views[0] @ views[0].T + WEIGHT_OF_CONTEXT * views[1] @ views[1].T
    founders, topics = _grouped(terms, rows, likeness, earlier_ids)
    if not founders:
        return None

    joined = np.flatnonzero(topics != NO_TOPIC)
    members = sparse.csr_array((np.ones(len(joined)), (topics[joined], joined)), (len(founders), len(rows)))
    topic_of_term = np.full(len(terms.things), NO_TOPIC, np.int16)
    topic_of_term[rows] = topics
    worths = terms.things + WORTH_OF_TRAIT * terms.traits + WORTH_OF_FAULT * terms.faults
    is_earlier = np.array([term in earlier_ids for term in terms.vocabulary.terms])
    order = np.lexsort((-terms.reviews * worths, ~is_earlier, topic_of_term))
    order = order[topic_of_term[order] != NO_TOPIC]
    ids = tuple(terms.vocabulary.terms[term] for term in order[firsts_of(topic_of_term[order])])
    return TopicModel(
        ids,
        terms.vocabulary,
        topic_of_term,
        worths.astype(np.float32),
        terms.faults >= LEAST_TO_FOUND,
        terms.is_kind,
        terms.is_capitalised,
        lens,
        at_unit_length(members @ contexts),
    )


def sample_of(documents: pa.Array, passages: Passages, is_german: np.ndarray, is_critical: np.ndarray) -> Sample:
    """The documents are in a random order, and the last two arguments mark some of them."""
    texts = passages.spans.texts(documents)
    rows = firsts_of(texts.dictionary_encode().indices.to_numpy())
    rows = rows[may_have_topic(passages, texts)[rows]]
    rows = rows[positions_of(np.bincount(passages.owners[rows])) < PASSAGES_OF_A_REVIEW][:MOST_PASSAGES]
    owners = passages.owners[rows]
    return Sample(passages.take(rows), texts.take(rows), is_german[owners], is_critical[owners])


def _lens(vectors: np.ndarray, side: np.ndarray) -> np.ndarray:
    """Takes out the mean and the side, so that praise and blame of one thing lie together."""
    centred = STEP * (vectors - vectors.mean(0))
    along = centred.T @ (centred @ side)
    matrix = np.eye(VECTOR_SIZE) - np.outer(side, along) / max(side @ along, 1e-9)
    return np.vstack([matrix, -STEP * vectors.mean(0) @ matrix])


def _grouped(
    terms: Terms, rows: np.ndarray, likeness: np.ndarray, earlier_ids: Collection[str]
) -> tuple[list[int], np.ndarray]:
    """Returns the places, among the rows, of the terms that found a topic, and each term's topic.

    Each term is near its founder, so a topic cannot drift. Earlier founders come first, so that ids last.
    """
    things, traits = terms.things[rows], terms.traits[rows] + terms.faults[rows]
    is_thing = things >= traits + terms.measures[rows]
    bars = np.interp(np.log(terms.uses.shape[1]), np.log(SAMPLE_SIZES), SAME_THING) - EASIER_FOR_TRAIT * ~is_thing
    is_earlier = np.array([terms.vocabulary.terms[row] in earlier_ids for row in rows])
    founders: list[int] = []
    nearest = np.full(len(rows), -1.0)
    for place in np.lexsort((-terms.reviews[rows] * (things + traits), ~is_thing, ~is_earlier)).tolist():
        if nearest[place] < bars[place] and max(things[place], traits[place]) >= LEAST_TO_FOUND:
            founders.append(place)
            nearest = np.maximum(nearest, likeness[place])
    founders = sorted(founders, key=lambda place: -terms.reviews[rows[place]])[:MOST_TOPICS]
    if not founders:
        return [], np.full(len(rows), NO_TOPIC)
    to_founders = likeness[:, founders]
    return founders, np.where(to_founders.max(1) >= bars, to_founders.argmax(1), NO_TOPIC)
