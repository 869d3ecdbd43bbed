"""Finds a category's terms, and judges how well each could name a topic."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from model.junk.profanity import has_profanity
from model.ragged import distinct_counts
from model.reading.reader import Encode
from model.reading.record import Passages
from model.text.patterns import matches
from model.topics.vocabulary import Vocabulary, names_the_kind
from model.topics.word_classes import Classifier, WordClass, by_neighbours, listed_words
from model.topics.words import Words

# A term is used by several reviews, so it is never one reviewer's own phrase.
LEAST_REVIEWS, LEAST_REVIEWS_OF_PAIR = 2, 3
MOST_UNLISTED_WORDS = 3000
MOST_PAIRS = 300
# A pair of nouns makes up this share of the uses of its rarer word.
PAIR_SHARE = 0.2
# A word for goods that stands in a greater share of the reviews names their kind. A rarer one is a part of them.
# So does any term with "this" beside it in that share of the reviews, or of LEAST_JUDGED if they are fewer.
SHARE_OF_KIND, LEAST_JUDGED = 0.1, 100
WORTH_OF_GOODS = 0.5
# The cosine of two forms of one word.
SAME_WORD = 0.92
# A form that is more than so many times as common must show by itself that it names the kind.
RARER = 2
# As many uses as this count for what is usual in the category.
PRIOR_USES = 4
TRUST_IN_UNLISTED = 0.85
# A word that the encoder hardly knows is a fault if critics use it this many times as often as others, and several do.
ODDS_OF_FAULT, LEAST_CRITICS, LEAST_CHANCE_OF_FAULT = 6, 5, 0.2


class Sample(NamedTuple):
    """Each field has a row for each passage."""

    passages: Passages
    texts: pa.Array
    is_german: np.ndarray  # There every noun has a capital.
    is_critical: np.ndarray  # by its review's stars


class Terms(NamedTuple):
    vocabulary: Vocabulary
    uses: sparse.csr_array  # [terms, passages]
    reviews: np.ndarray  # that use each
    meanings: np.ndarray  # the encoder's vector of each alone
    things: np.ndarray  # how surely it is a part or a property
    traits: np.ndarray  # how surely it points to one
    faults: np.ndarray  # how surely it complains of one
    measures: np.ndarray  # how surely it measures one
    is_kind: np.ndarray  # It names the product itself.
    is_capitalised: np.ndarray


def terms_of(sample: Sample, classifier: Classifier, encode: Encode) -> Terms | None:
    """Returns None if no two reviews share a word."""
    words = Words.of(sample.texts)
    reviews = sample.passages.owners
    alone = Vocabulary(_common_words(words, reviews[words.owners]), np.zeros(0, np.int64))
    if not alone.terms:
        return None
    places = words.places_in(alone.words)
    is_listed = np.array([word in listed_words() for word in alone.terms], bool)
    meanings = encode(alone.terms)
    chances = by_neighbours(classifier.chances(alone.terms, meanings), is_listed, places, words.has_next)
    chances[_are_critics_words(sample, words, places, chances) & ~is_listed] = np.eye(len(WordClass))[WordClass.FAULT]
    has_capital, is_of_german = _capitals(words, places, len(chances), sample.is_german)
    is_name, is_no_noun = has_capital & ~is_of_german & ~is_listed, is_of_german & ~has_capital & ~is_listed
    chances[is_name] *= np.arange(len(WordClass)) == WordClass.GOODS
    chances[is_no_noun, WordClass.THING] = 0

    vocabulary = Vocabulary(alone.words, _pairs(alone, words, reviews[words.owners], chances))
    firsts, seconds = np.divmod(vocabulary.pairs, len(alone.words))
    if len(vocabulary.pairs):
        meanings = np.vstack([meanings, encode(vocabulary.terms[len(meanings) :])])
    # A pair is what its last word is, unless that says little: "battery life".
    heads = np.where(chances[seconds, WordClass.VAGUE] >= 0.5, firsts, seconds)
    of_terms = np.append(np.arange(len(chances)), heads)
    chances = chances[of_terms]

    owners, terms, pointing, *_ = vocabulary.uses_in(words)
    uses = (sparse.csr_array((np.ones(len(terms)), (terms, owners)), (len(chances), len(reviews))) > 0).astype(float)
    users = distinct_counts(terms, reviews[owners], len(chances))
    is_common = users >= SHARE_OF_KIND * len(np.unique(reviews))
    is_kind = names_the_kind(terms, pointing, len(chances)) | (is_common & (chances[:, WordClass.GOODS] > 0.5))
    is_kind |= np.bincount(terms, pointing, len(chances)) >= SHARE_OF_KIND * max(LEAST_JUDGED, len(np.unique(reviews)))
    # So are its rarer forms, the words that mostly stand in it, and the pairs that end in it: "digital cameras".
    is_kind |= ((meanings @ meanings[is_kind].T >= SAME_WORD) & (users[:, None] <= RARER * users[is_kind])).any(1)
    for members in (firsts, seconds):
        is_kind[members[is_kind[len(alone.words) :] & (users[len(alone.words) :] > users[members])]] = True
    is_kind |= is_kind[of_terms]
    is_barred = is_kind | has_profanity(pa.array(vocabulary.terms))

    observed = sample.passages.observed
    lift = (uses @ observed + PRIOR_USES * observed.mean()) / (uses.sum(1) + PRIOR_USES) / observed.mean()
    trust = np.where(is_listed[of_terms], (lift + 0.2).clip(max=1), TRUST_IN_UNLISTED * lift.clip(max=1))
    things, traits, faults, goods, measures, *_ = (~is_barred * trust) * chances.T
    is_capitalised = (has_capital & is_of_german)[of_terms]
    return Terms(
        vocabulary,
        uses,
        users,
        meanings,
        things + WORTH_OF_GOODS * goods,
        traits,
        faults,
        measures,
        is_kind,
        is_capitalised,
    )


def words_of(sample: Sample) -> list[str]:
    """Returns what `terms_of` will give to `encode`, but for the pairs."""
    words = Words.of(sample.texts)
    return _common_words(words, sample.passages.owners[words.owners]).to_pylist()


def _common_words(words: Words, reviews: np.ndarray) -> pa.Array:
    users = distinct_counts(words.numbers, reviews, len(words.distinct))
    # One with a digit is mostly the name of a model.
    is_word = matches(words.distinct, r"^\pL\D*$")
    is_listed = np.array(pc.is_in(words.distinct, pa.array(listed_words())), bool)
    order = np.argsort(-users, kind="stable")
    order = order[(is_word & (users >= LEAST_REVIEWS))[order]]
    return words.distinct.take(order[is_listed[order] | (np.cumsum(~is_listed[order]) <= MOST_UNLISTED_WORDS)])


def _are_critics_words(sample: Sample, words: Words, places: np.ndarray, chances: np.ndarray) -> np.ndarray:
    reviews, is_critical = sample.passages.owners[words.owners], sample.is_critical[words.owners]
    critics, others = (
        distinct_counts(places[rows & (places >= 0)], reviews[rows & (places >= 0)], len(chances))
        for rows in (is_critical, ~is_critical)
    )
    odds = critics / (others + 1) * np.sum(~sample.is_critical) / max(1, sample.is_critical.sum())
    may_be_fault = chances[:, [WordClass.TRAIT, WordClass.FAULT]].sum(1) >= LEAST_CHANCE_OF_FAULT
    return (critics >= LEAST_CRITICS) & (odds >= ODDS_OF_FAULT) & may_be_fault


def _pairs(alone: Vocabulary, words: Words, reviews: np.ndarray, chances: np.ndarray) -> np.ndarray:
    found = alone.pairs_in(words)
    pairs, numbers, counts = np.unique(found[found >= 0], return_inverse=True, return_counts=True)
    users = distinct_counts(numbers, reviews[found >= 0], len(pairs))
    places = words.places_in(alone.words)
    both = np.array(np.divmod(pairs, len(alone.words)))
    shares = counts / np.bincount(places[places >= 0], minlength=len(alone.words))[both]
    is_noun = (chances[:, [WordClass.THING, WordClass.GOODS]].sum(1) >= 0.5)[both]
    # Another word is part of a pair only if it seldom stands elsewhere: "battery life", but not "great sound".
    is_bound = (shares >= 2 * PAIR_SHARE) & (chances[both, WordClass.FUNCTION] < 0.5)
    # Or if the other hardly stands elsewhere: "ice creams".
    is_bound |= (shares[::-1] >= 3 * PAIR_SHARE) & (chances[:, WordClass.MEASURE :].sum(1) < 0.5)[both]
    is_bound[0] &= (chances[both[0], WordClass.VAGUE] < 0.5) | (chances[both[1], WordClass.GOODS] > 0.5)
    is_pair = (is_noun | is_bound).all(0) & is_noun.any(0) & (shares.max(0) >= PAIR_SHARE) & (both[0] != both[1])
    rows = np.flatnonzero(is_pair & (users >= LEAST_REVIEWS_OF_PAIR))
    return np.sort(pairs[rows[np.argsort(-users[rows], kind="stable")[:MOST_PAIRS]]])


def _capitals(words: Words, places: np.ndarray, count: int, is_german: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Marks the words that mostly have a capital within a sentence, and those that mostly stand in German."""
    is_inner = np.roll(words.has_next, 1) & (places >= 0)
    uses, capitals, german = (
        np.bincount(places[is_inner & marks], minlength=count)
        for marks in (True, words.is_capitalised, is_german[words.owners])
    )
    return capitals > 0.5 * uses, german > 0.5 * uses
