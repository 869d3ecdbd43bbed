"""Fits a category's topics: k-means over passages, in which the nouns count most and the verdict does not count."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import normalize

from model.ragged import positions_of
from model.reading.reader import Encode, Reader
from model.reading.record import Passages
from model.topics import prototypes
from model.topics.labels import Word, label_of, phrases_in
from model.topics.terms import Terms
from model.topics.topic_model import NO_TOPIC, TopicModel, nearest_clusters, quotable

LEAST_PASSAGES = 20
# The terms' vectors are fitted to those of so many passages. Clustering uses more.
PASSAGES_WITH_VECTORS = 2500
ENCODED_TERMS = 2000
MOST_PASSAGES = 20_000
PASSAGES_OF_A_REVIEW = 24
VECTOR_SIZE = 96
MOST_CLUSTERS = 40
# A term's usual context is shrunk as if it had also stood in this many passages about nothing.
PRIOR_PASSAGES = 3
# A noun in a greater share of the passages names the kind of product, such as "headset", and counts for less.
# A known property, such as "sound", is a topic however common it is.
COMMON_SHARE = 0.05
WEIGHT_OF_NAMES = 0.35
# Cosines at which two words are one, before and after what all words share is taken out.
SAME_WORD = 0.93
SAME_THING = 0.85
SAME_PROPERTY = 0.9


class Sample(NamedTuple):
    passages: list[str]
    reviews: np.ndarray  # the number of each passage's review
    vectors: np.ndarray  # of the first passages, as the encoder has them


def fit_topics(
    sample: Sample, side: np.ndarray, encode: Encode, earlier_labels: Collection[str] = ()
) -> TopicModel | None:
    """`side` is the direction from complaints to praise. Returns None if the sample says too little."""
    terms = Terms.of(sample.passages)
    vocabulary = terms.frequent(1, ENCODED_TERMS)
    if min(len(sample.passages), len(vocabulary)) < LEAST_PASSAGES:
        return None
    matrix = terms.matrix(vocabulary)
    phrases = phrases_in(sample.passages)
    spellings = [phrases.spelling((term,)) for term in vocabulary.tolist()]
    words = encode(spellings)

    nouns = _without_names(_noun_chances(words, encode), spellings)
    meanings = normalize(words - words.mean(0))
    shares = _shares_with_forms(matrix.mean(0), meanings)
    is_property = (words @ encode(prototypes.PROPERTIES).T).max(1) >= SAME_PROPERTY
    weights = nouns * np.minimum(1, COMMON_SHARE / shares) ** np.where(is_property, 1, 2)
    term_vectors = _term_vectors(
        matrix[: len(sample.vectors)], _without_verdicts(sample.vectors, side), meanings, weights
    )
    centres = _centres(matrix @ term_vectors)

    clusters = nearest_clusters(matrix, term_vectors, centres).topics
    has_letter = np.array([any(map(str.isalpha, spelling)) for spelling in spellings])
    can_name = nouns * has_letter * (is_property | (shares < 2 * COMMON_SHARE))
    known = dict(zip(vocabulary.tolist(), map(Word, can_name.tolist(), meanings), strict=True))
    earlier = {label.lower() for label in earlier_labels}
    names = [
        label_of(rows, sample.reviews, phrases, known, earlier)
        for rows in (np.flatnonzero(clusters == cluster) for cluster in range(len(centres)))
    ]
    names = _with_one_form(names, encode)
    labels = sorted({name for name in names if name})
    topic_of_centre = np.array([labels.index(name) if name else NO_TOPIC for name in names])
    return TopicModel(tuple(labels), vocabulary, term_vectors, centres, topic_of_centre)


def _with_one_form(names: list[str | None], encode: Encode) -> list[str | None]:
    """Gives clusters whose names are forms of one word, such as "pocket" and "pockets", the shortest of them."""
    forms = sorted({name for name in names if name}, key=lambda name: (len(name), name))
    if not forms:
        return names
    vectors = encode(forms)
    first_alike = (vectors @ vectors.T >= SAME_WORD).argmax(1)
    return [name and forms[first_alike[forms.index(name)]] for name in names]


def sample_of(documents: pa.Array, passages: Passages, reader: Reader) -> Sample:
    """The documents are in a random order, and only the first ones are taken."""
    rows, quotes = quotable(documents, passages)
    firsts = np.unique(quotes.dictionary_encode().indices.to_numpy(), return_index=True)[1]
    firsts = firsts[positions_of(np.bincount(passages.owners[rows[firsts]])) < PASSAGES_OF_A_REVIEW][:MOST_PASSAGES]
    vectors = reader.restored(passages.vectors[rows[firsts[:PASSAGES_WITH_VECTORS]]])
    return Sample(quotes.take(firsts).to_pylist(), passages.owners[rows[firsts]], vectors)


def _noun_chances(words: np.ndarray, encode: Encode) -> np.ndarray:
    """Returns the chance that each word names a thing or a property. No tagger is needed, so any language will do."""
    examples = (*prototypes.NAMES_OF_THINGS, *prototypes.OTHER_WORDS)
    is_name = np.arange(len(examples)) < len(prototypes.NAMES_OF_THINGS)
    vectors = encode(examples)
    chances = LogisticRegression(C=10, class_weight="balanced").fit(vectors, is_name).predict_proba(words)[:, 1]
    # A form or a translation of an example is what the example is.
    cosines = words @ vectors.T
    return np.where(cosines.max(1) >= SAME_WORD, (is_name[cosines.argmax(1)] * 2 + chances) / 3, chances)


def _shares_with_forms(shares: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Returns each word's share of the passages, or that of a commoner form of it: "headset" for "headsets"."""
    return np.where(words @ words.T >= SAME_THING, shares, 0).max(1).clip(shares)


def _without_names(nouns: np.ndarray, spellings: list[str]) -> np.ndarray:
    """Lowers brands and other proper names. Capitals tell them, unless most nouns have one, as in German."""
    has_capital = np.array([word[0].isupper() for word in spellings])
    if np.average(has_capital, weights=nouns) > 0.4:
        return np.where(has_capital, nouns, WEIGHT_OF_NAMES * nouns)
    return np.where(has_capital, WEIGHT_OF_NAMES * nouns, nouns)


def _without_verdicts(vectors: np.ndarray, side: np.ndarray) -> np.ndarray:
    """Removes what all passages share, and their sentiment. Praise and blame of one thing then lie together."""
    axis = normalize(side[None])[0]
    centred = normalize(vectors - vectors.mean(0))
    return normalize(centred - np.outer(centred @ axis, axis))


def _term_vectors(matrix: sparse.csr_array, passages: np.ndarray, words: np.ndarray, nouns: np.ndarray) -> np.ndarray:
    """Adds two views of each term: what it adds to a passage's vector, and its meaning alone and in context."""
    counts = matrix.sum(0)
    rarity = np.log(len(passages) / counts.clip(1))
    ridge = Ridge(fit_intercept=False).fit(normalize(matrix.toarray() * rarity).astype(np.float32), passages)
    contributions = ridge.coef_.T * rarity[:, None]

    contexts = matrix.T @ passages / (counts + PRIOR_PASSAGES)[:, None]
    meanings = normalize(normalize(contexts) + words)
    meanings *= np.linalg.norm(contexts, axis=1, keepdims=True)

    def scaled(vectors: np.ndarray) -> np.ndarray:
        return vectors / max(np.median(np.linalg.norm(matrix @ vectors, axis=1)), 1e-6)

    vectors = scaled(scaled(contributions * nouns[:, None]) + scaled(meanings * nouns[:, None]))
    directions = np.linalg.svd(matrix @ vectors, full_matrices=False)[2][:VECTOR_SIZE]
    return (vectors @ directions.T).astype(np.float32)


def _centres(passages: np.ndarray) -> np.ndarray:
    """A passage with a long vector is clearly about something, so it weighs more."""
    directions = normalize(passages)
    distinct = len(np.unique(directions.round(3), axis=0))
    count = min(MOST_CLUSTERS, round(len(passages) ** 0.5 / 1.3), distinct)
    weights = np.square(passages).sum(1) + 1e-6
    return normalize(KMeans(count, n_init=5, random_state=0).fit(directions, sample_weight=weights).cluster_centers_)
