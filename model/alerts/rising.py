"""Finds a complaint that a product's latest reviews make more often than chance allows. It needs no topic.

Each complaining review gathers those that are most like it, in meaning and by rare words. Dates play no part in that.
So if nothing has changed, the number of a group's members among the latest reviews is hypergeometric.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.special import gammaln

from model.junk.profanity import has_profanity
from model.ragged import firsts_of, offsets_of, starts_of
from model.reading.record import LEAST_SIDE
from model.topics.said import Reviews
from model.topics.topic_model import TopicModel, at_unit_length
from model.topics.word_classes import may_name_a_topic
from model.topics.words import Words

# Before the product's newest review.
RECENT_DAYS = 90
LEAST_REVIEWS, LEAST_EARLIER_REVIEWS = 3, 5
# The latest complaining reviews that gather others, and that are gathered.
MOST_SEEDS, MOST_CRITICS = 150, 1500
LEAST_OBSERVED = 0.4
# A critic may state a defect without any verdict.
MOST_STARS_OF_CRITIC, MOST_SIDE_OF_CRITIC = 3, 0.35
# A group is the reviews nearest to the mean of a seed and its neighbours, if they are this near.
NEIGHBOURS, GROUP_SIZES, LEAST_LIKENESS = 3, (4, 5, 6, 8, 12, 20, 40, 80, 160), 0.15
# As many reviews as this count for a mean of zero, so that a few complaints do not make each other seem usual.
PRIOR_REVIEWS = 10
# As a label, of a word that is not among the category's terms. A thing or a fault among them is worth more.
WORTH_OF_UNKNOWN = 0.5
MOST_CHANCE = 0.05
MOST_RISES = 3
STEM_LETTERS = 5


class Rise(NamedTuple):
    chance: float
    rows: np.ndarray  # of the passages that are its evidence, one for each review
    label: str


class Critics(NamedTuple):
    """The complaining reviews of one product, the latest first. The last three fields have a row for each passage."""

    recency: np.ndarray  # how many of the product's reviews were posted when it was, or later
    words: Words  # of the passages
    worths: np.ndarray  # of the distinct words, as labels
    owners: np.ndarray
    vectors: np.ndarray
    sides: np.ndarray


class _Tested(NamedTuple):
    """A product with enough recent complaints."""

    product: int
    rows: np.ndarray  # of the complaining passages
    owners: np.ndarray  # with `recency`, as in Critics
    recency: np.ndarray
    reviews: int
    recent: int


def rises_of(reviews: Reviews, posted: np.ndarray) -> Iterator[tuple[int, tuple[float, list[Rise]]]]:
    """Yields each product that can be tested, the p-value of its steepest rise, and its rises.

    Only the reviews that have a time in `posted` count.
    """
    tested = list(_tested(reviews, posted))
    if not tested:
        return
    passages, rows = reviews.passages, np.concatenate([one.rows for one in tested])
    # Cutting and judging words costs much for each call, so it is done for all products at once.
    every = Words.of(passages.spans.take(rows).texts(reviews.documents))
    may_label = np.array([word[:1].isalpha() and may_name_a_topic(word) for word in every.distinct.to_pylist()], bool)
    may_label &= ~has_profanity(every.distinct)
    starts = starts_of(np.array([len(one.rows) for one in tested]))
    for (product, own, owners, recency, counted, recent), start in zip(tested, starts, strict=True):
        words, places = _words_among(every, start, start + len(own))
        worths = _worths_of(words, may_label[places], reviews.models[product], reviews.titles[product].as_py())
        words = _with_forms_joined(words, worths)
        critics = Critics(recency, words, worths, owners, passages.vectors[own], passages.sides[own])
        chance, rises = _rises_among(critics, counted, recent)
        yield product, (chance, [rise._replace(rows=own[rise.rows]) for rise in rises])


def _tested(reviews: Reviews, posted: np.ndarray) -> Iterator[_Tested]:
    passages = reviews.passages
    is_critic = reviews.ratings[passages.owners] <= MOST_STARS_OF_CRITIC
    is_complaint = passages.sides <= np.where(is_critic, MOST_SIDE_OF_CRITIC, -2 * LEAST_SIDE)
    rows = np.flatnonzero(is_complaint & (passages.observed >= LEAST_OBSERVED) & ~np.isnat(posted)[passages.owners])
    of_products = np.split(rows, offsets_of(reviews.products[passages.owners[rows]], len(reviews.ids))[1:-1])
    all_times = np.split(posted, offsets_of(reviews.products, len(reviews.ids))[1:-1])
    for product, (own, times) in enumerate(zip(of_products, all_times, strict=True)):
        if len(own) < LEAST_REVIEWS:
            continue
        times = np.sort(times[~np.isnat(times)])
        recent = min(np.sum(times >= times[-1] - np.timedelta64(RECENT_DAYS, "D")), len(times) - LEAST_EARLIER_REVIEWS)
        recency = len(times) - np.searchsorted(times, posted[passages.owners[own]])
        own, recency = own[np.argsort(recency, kind="stable")], np.sort(recency)
        is_first = np.diff(passages.owners[own], prepend=-1) != 0
        owners, recency = np.cumsum(is_first) - 1, recency[is_first]
        counted = len(times) if len(recency) <= MOST_CRITICS else recency[MOST_CRITICS - 1]
        own, owners, recency = own[owners < MOST_CRITICS], owners[owners < MOST_CRITICS], recency[:MOST_CRITICS]
        if np.sum(recency <= recent) >= LEAST_REVIEWS:
            yield _Tested(product, own, owners, recency, counted, min(recent, counted))


def _words_among(words: Words, start: int, end: int) -> tuple[Words, np.ndarray]:
    """Returns those of some passages as if they were cut alone, and each distinct one's place among the others."""
    rows = slice(*np.searchsorted(words.owners, [start, end]))
    own = pa.array(words.numbers[rows]).dictionary_encode()
    places, numbers = own.dictionary.to_numpy(), own.indices.to_numpy()
    return Words(words.owners[rows] - start, numbers, words.is_capitalised[rows], words.distinct.take(places)), places


def _rises_among(critics: Critics, reviews: int, recent: int) -> tuple[float, list[Rise]]:
    """They are among so many reviews, of which so many are recent."""
    recency = critics.recency
    of_reviews = sparse.csr_array((np.ones(len(critics.owners)), (critics.owners, np.arange(len(critics.owners)))))
    units = at_unit_length(critics.vectors.astype(np.float32))
    units = at_unit_length(units - units.sum(0) / (len(units) + PRIOR_REVIEWS))
    meanings, bags = at_unit_length(of_reviews @ units), _bags_of(critics)
    likeness = (meanings @ meanings.T + (bags @ bags.T).toarray()) / 2
    latest = int(np.searchsorted(recency, recent, "right"))
    groups = _groups(likeness.round(4), min(MOST_SEEDS, latest))

    hits = groups[:, :latest].cumsum(1)
    group, cut = np.nonzero(groups[:, :latest] & (hits >= LEAST_REVIEWS))
    # Any review could have been the seed, and the members of a group find it alike.
    tries = len(recency) / LEAST_REVIEWS * 2
    chances = tries * _tail(hits[group, cut], reviews, groups.sum(1)[group], recency[cut])

    rises: list[Rise] = []
    is_told = np.zeros(len(recency), bool)
    order = np.argsort(chances, kind="stable")
    for place in order[chances[order] <= MOST_CHANCE][:MOST_SEEDS]:
        members = np.flatnonzero(groups[group[place], : cut[place] + 1])
        if is_told[members].mean() < 0.25 and len(rises) < MOST_RISES:
            is_told[members] = True
            # A label goes to the notification blocks, so it must not be one reviewer's own word.
            users = (bags[members] > 0).sum(0) - np.where(critics.worths > WORTH_OF_UNKNOWN, 0.9, 1)
            weights = users * bags[members].sum(0) * critics.worths**2
            label = critics.words.distinct[weights.argmax()].as_py()
            if weights.max() > 0 and all(label != rise.label for rise in rises):
                rows = np.flatnonzero(np.isin(critics.owners, members))
                has_label = np.isin(rows, critics.words.owners[critics.words.numbers == weights.argmax()])
                fits = units[rows] @ at_unit_length(meanings[members].sum(0)[None])[0] + 0.2 * has_label
                rows = rows[np.argsort(0.2 * critics.sides[rows] - fits, kind="stable")]
                rises.append(Rise(chances[place], np.sort(rows[firsts_of(critics.owners[rows])]), label))
    return float(chances.min(initial=1)), rises


def _groups(likeness: np.ndarray, seeds: int) -> np.ndarray:
    """Returns [groups, reviews], from the likeness of each two reviews."""
    cores = np.argsort(-likeness[:seeds], kind="stable")[:, : 1 + NEIGHBOURS]
    lengths = np.sqrt(likeness[cores[:, :, None], cores[:, None, :]].sum((1, 2)).clip(1e-6))
    nearness = likeness[cores].sum(1) / lengths[:, None]
    ordered = np.sort(nearness)[:, ::-1]
    bars = ordered[:, np.unique(np.minimum(GROUP_SIZES, len(likeness))) - 1].clip(LEAST_LIKENESS)
    return (nearness[:, None, :] >= bars[:, :, None]).reshape(-1, len(likeness))


def _worths_of(words: Words, may_label: np.ndarray, model: TopicModel | None, title: str) -> np.ndarray:
    """The product's name and the words of any text say nothing of a defect. A term of a topic says most."""
    is_named = pc.is_in(words.distinct, Words.of(pa.array([title])).distinct).to_numpy(zero_copy_only=False)
    worths = WORTH_OF_UNKNOWN * (may_label & ~is_named)
    if model:
        places = words._replace(numbers=np.arange(len(worths))).places_in(model.vocabulary.words)
        worths = np.where(
            places >= 0, worths * (0.5 + 1.5 * model.worth_of_term[places]) * ~model.is_kind[places], worths
        )
    return worths


def _with_forms_joined(words: Words, worths: np.ndarray) -> Words:
    """Words that open alike, as "squeak" and "squeaks" do, become the commonest of them."""
    stems = (
        pc.utf8_slice_codeunits(pc.utf8_rtrim(words.distinct, "sy"), 0, STEM_LETTERS)
        .dictionary_encode()
        .indices.to_numpy()
    )
    order = np.lexsort((-worths, -np.bincount(words.numbers, minlength=len(stems)), worths == 0, stems))
    best = order[firsts_of(stems[order])][stems]
    return words._replace(numbers=np.where(worths > 0, best, np.arange(len(stems)))[words.numbers])


def _bags_of(critics: Critics) -> sparse.csr_array:
    """Returns [reviews, distinct words] at unit length. Rare words count most."""
    words, count = critics.words, len(critics.recency)
    cells = critics.worths[words.numbers], (critics.owners[words.owners], words.numbers)
    used = sparse.csr_array(cells, (count, len(words.distinct))) > 0
    bags = sparse.csr_array(used * np.log((count + PRIOR_REVIEWS) / used.sum(0).clip(1)))
    return sparse.csr_array(bags / np.sqrt(bags.power(2).sum(1)).clip(1e-6)[:, None])


def _tail(hits: np.ndarray, reviews: int, members: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """Bounds the hypergeometric tail by a geometric series, which is far quicker than its sum."""

    def log_choose(total: np.ndarray | int, some: np.ndarray) -> np.ndarray:
        return gammaln(total + 1) - gammaln(some + 1) - gammaln(total - some + 1)

    first = np.exp(log_choose(members, hits) + log_choose(reviews - members, drawn - hits) - log_choose(reviews, drawn))
    # Where reviews share a date, the hits so far can be fewer than any draw would have. Then the tail is 1.
    others_left = (reviews - members - drawn + hits + 1).clip(1e-9)
    ratio = (members - hits) * (drawn - hits) / ((hits + 1) * others_left)
    return np.where(ratio < 1, first / (1 - ratio).clip(1e-9), 1)
