"""Chooses the topics that a product shows, and labels each with the term that its own reviewers use for it."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.junk.profanity import has_profanity
from model.ragged import distinct_counts, firsts_of, group_means, pair_numbers, positions_of
from model.topics.said import Names, Reviews, Said
from model.topics.topic_model import NO_TERM, NO_TOPIC, WORTH_OF_FAULT

LEAST_REVIEWS = 2
LEAST_SHARE_OF_REVIEWS = 0.003
MOST_TOPICS = 80
# What one review alone calls a topic is its label only if that is a thing or a fault.
LEAST_SCORE = 0.45
# A complaint counts this many times when the topics to show are chosen.
WEIGHT_OF_COMPLAINT = 2
# A pair says more than its word, and is the label if it is half as common.
WEIGHT_OF_PAIR = 2
# Of a topic's clauses, at least this share has one of its terms. Else the rest, which are only like them, are left out.
LEAST_NAMED_SHARE = 0.3
# The worth of the name that the shop gave a topic. Such a topic is shown before any other.
SHOPS_WORTH = 1e9
# By this much the mean polarity of a trait or a fault may differ from its topic's, before it loses as a label.
LEEWAY = 0.3
STEM_LETTERS = 4


class Labels(NamedTuple):
    """A row for each product, topic and language. A topic's first is its label on the default page."""

    products: np.ndarray
    topics: np.ndarray
    languages: pa.Array
    labels: pa.Array


def shown_topics(said: Said) -> Said:
    """A topic is shown only if several of the product's reviews raise it."""
    said = said.take(said.topics != NO_TOPIC)
    pairs = pair_numbers(said.products, said.topics)
    firsts = np.unique(pairs, return_index=True)[1]
    is_named, is_complaint = said.terms != NO_TERM, said.polarities < 0
    naming, raising, complaining = (
        distinct_counts(pairs[rows], said.reviews[rows], len(firsts)) for rows in (is_named, slice(None), is_complaint)
    )
    is_borne_out = naming >= LEAST_NAMED_SHARE * raising
    shown = np.where(is_borne_out, raising, naming)
    weights = naming + WEIGHT_OF_COMPLAINT * complaining * naming / raising
    is_shops = np.bincount(pairs, said.worths) >= SHOPS_WORTH
    speaking = distinct_counts(said.products, said.reviews, 1 + said.products.max(initial=0))[said.products[firsts]]
    is_shown = (shown >= LEAST_REVIEWS) & (is_shops | (weights >= LEAST_SHARE_OF_REVIEWS * speaking))
    order = np.lexsort((-weights, ~is_shops, said.products[firsts]))
    order = order[is_shown[order]]
    order = order[positions_of(np.bincount(said.products[firsts[order]])) < MOST_TOPICS]
    return said.take(np.isin(pairs, order) & (is_named | is_borne_out[pairs]))


def labels_of(said: Said, reviews: Reviews, names: Names) -> Labels:
    said = said.take(said.terms != NO_TERM)
    languages, speakers = reviews.languages_spoken()

    topics = pair_numbers(said.products, said.topics)
    pages = pair_numbers(topics, pc.rank(languages, tiebreaker="dense").to_numpy()[said.reviews])
    uses = pair_numbers(pages, said.terms)
    rows = np.unique(uses, return_index=True)[1]
    terms, spoken = names.of(said.terms[rows]), languages.take(said.reviews[rows])
    is_pair = pc.match_substring(terms, " ").to_numpy(zero_copy_only=False)
    users = distinct_counts(uses, said.reviews, len(rows))
    scores = users * said.worths[rows] * np.where(is_pair & (users >= LEAST_REVIEWS), WEIGHT_OF_PAIR, 1)
    # "Slow" is no label for what is mostly praised.
    leans = group_means(said.polarities, uses)[rows], group_means(said.polarities, topics)[rows]
    scores *= np.where(said.worths[rows] > WORTH_OF_FAULT, 1, (1 - np.abs(leans[0] - leans[1]) + LEEWAY).clip(0, 1))
    scores *= ~has_profanity(terms, spoken)
    order = np.lexsort((pc.rank(terms).to_numpy(), -scores, pages[rows], -speakers[said.reviews[rows]], topics[rows]))
    order = order[scores[order] >= LEAST_SCORE]
    best = order[firsts_of(pages[rows[order]])]
    return Labels(said.products[rows[best]], said.topics[rows[best]], spoken.take(best), terms.take(best))


def says_its_label(said: Said, labels: pa.Array, names: Names) -> np.ndarray:
    """Marks the rows whose term is a form or a part of their label, so that a quote bears its label out."""
    pairs = pair_numbers(said.terms, labels.dictionary_encode().indices.to_numpy())
    rows = np.unique(pairs, return_index=True)[1]

    def stems_of(phrases: pa.Array) -> list[set[str]]:
        return [{word[:STEM_LETTERS] for word in phrase.lower().split()} for phrase in phrases.to_pylist()]

    both = zip(stems_of(names.of(said.terms[rows].clip(0))), stems_of(labels.take(rows)), strict=True)
    return (said.terms != NO_TERM) & np.array([bool(term & label) for term, label in both], bool)[pairs]
