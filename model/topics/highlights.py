"""Chooses the few quotes that sum a product up: the points that the most reviewers make, in their usual words."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.ragged import distinct_counts, firsts_of, pair_numbers, positions_of
from model.reading.record import Passages
from model.text.patterns import matches
from model.topics.said import Reviews, Said
from model.topics.topic_model import WORTH_OF_FAULT, WORTH_OF_TRAIT, at_unit_length
from model.topics.words import Words

HIGHLIGHTS = 5
LEAST_REVIEWS = 2
# A review that makes a point supports it by 1, or by 3 if it does so clearly and its stars do not say the opposite.
LEAST_SUPPORT = 4
# From here on, the main complaint gets its place even if no quote of it is as clear and specific as others must be.
LEAST_SUPPORT_OF_NEEDED = 9
# A side is clear from here on. A quote's must be this much clearer if its review's stars say the opposite.
CLEAR_SIDE, FOR_STARS = 0.3, 0.15
# A listed fault is a complaint even in slang that the encoder hardly knows.
FOR_FAULT = 0.4
# So many of the reviews on a topic's other side are expected to be misread, and support nothing.
MISREAD = 0.1
# For when the encoder rejects some.
SPARE_POINTS, QUOTES_OF_A_POINT = 2, 5
# Those of a point whose wordings are compared.
MOST_COMPARED = 60
# In bytes of UTF-8, which say about as much in any script.
LEAST_BYTES, USUAL_BYTES = 20, 80
MOST_CHARACTERS = 160
# What the encoder must find in a quote.
LEAST_QUOTED_SIDE, LEAST_TELLS, LEAST_OBSERVED = 0.42, 0.55, 0.6
LEAST_SIDE_AND_TELLS = 1.15
# Where the stored reading finds less than this, the encoder hardly ever finds enough.
LEAST_TO_CHECK = 0.85
# A question, an unfinished sentence, half of a bracket, a heading or a score, or what follows on from another.
DEPENDENT = (
    r"(?i)[?？,;:，、]\W*$|[-–]$|^[^\pL\d]|^[^(]*\)|\([^)]*$|\d\s*/\s*(5|10)\b|[\[\]{}|]"
    r"|^(and|but|so|also|plus|or|yet|however|although|though|because|which|that|then|otherwise|even|except|especially"
    r"|if|when|while|as|he|she|either|again|next|now|maybe|yes|unlike|not only that|und|aber|auch|denn|oder|wenn|da|was"
    r"|da(zu|bei|durch|mit|für|her)|hier(mit|bei)?|(außer|zu|trotz)dem|allerdings|dennoch|ansonsten|ja|wer|et|mais|y|pero"
    r"|и|но|а|также|если|хотя|dan|tapi|tp|kal(o|au))[ ,.:]"
    r"|\b(then|those|dann|zwar|hierbei|jedoch)\b|\b(but|and|d\.h|z\.b|bzw|ca)\W*$"
)
# What was, or is only wished for, is no praise.
UNREAL = (
    r"(?i)\b(used to|wish|hop(e|ed|ing)|expect(ed|ing)|(would|could|should|['’]d) (be|have|love)|if|wäre|hätte|бы)\b"
)
# An admirer's "I could eat the whole tub" or "the enemies are brutal" reads as a complaint, and is none. In English,
# one who gave five stars must say so in such words as these, and not of a fear or of what others say.
COMPLAINING = (
    r"(?i)\b((only|main|one|my|biggest) (\w+ )?(issue|problem|con|negative|gripe|criticism|flaw)|complaint|downside"
    r"|drawback|unfortunate|sadly|disappoint|annoy|irritat|let.?down|wish|lack|missing|not enough|too \w|overly"
    r"|a (little |tad )?(bit|little|tad) \w|kind(a| of)|slightly|somewhat|could (use|be better)|terribl|awful|horribl"
    r"|atrocious|poor|hate|mediocre|bland|dull|boring|tedious|repet[ia]tive|clunky|clumsy|wonky|awkward|confusing"
    r"|(out)?dated|bug(s|gy)|glitch|crash|lag(s|gy)?\b|typos|errors|pricey|expensive|over.?priced|flimsy|broke|leak)"
)
HEARSAY = r"(?i)\b(s[kc]eptic|hesitant|worried|afraid|thought|expect|review(s|ers?)\b|people|others)"
WEIGHT_OF_WORDING, WEIGHT_OF_MEANING, WEIGHT_OF_STARS, WEIGHT_OF_LANGUAGE = 14.0, 1.0, 0.4, 1.0
# As many pairs of words as this count as unshared, or the shortest quote would win.
PRIOR_PAIRS = 4
# A quote with a second topic may repeat another highlight.
FOR_FURTHER_TOPIC = 0.4
GOOD, UNREAD, PASSABLE, WRONG = range(4)


class Candidates(NamedTuple):
    """Quotes in the order of their products, of the pros and then the cons, of their points, and of their worth."""

    rows: np.ndarray  # of what is said
    points: np.ndarray
    lists: np.ndarray  # one for a product's pros, and the next for its cons
    places: np.ndarray  # that its list has among the highlights
    is_needed: np.ndarray  # Its point is the product's main complaint.
    credits: np.ndarray  # added to how clear the encoder finds its side


def candidates_among(said: Said, reviews: Reviews, is_quotable: np.ndarray) -> Candidates:
    """All rows count, but only those that `is_quotable` marks are quoted."""
    is_con = said.polarities < 0
    lists = 2 * said.products.astype(np.int64) + is_con
    points = pair_numbers(lists, said.topics)
    is_sided = said.polarities != 0
    voices = distinct_counts(points[is_sided], said.reviews[is_sided], len(points))
    # A verdict that is faint, or the opposite of its review's stars, is often misread. A common topic has many such.
    is_clear = np.abs(said.sides) >= CLEAR_SIDE
    is_doubted = said.polarities * (reviews.ratings[said.reviews] - 3) <= -2
    clear = np.flatnonzero(is_clear & ~is_doubted)
    topics = pair_numbers(said.products, said.topics)
    opposed = np.zeros(len(points))
    opposed[points] = distinct_counts(topics[is_sided], said.reviews[is_sided], len(points))[topics] - voices[points]
    support = voices + 2 * distinct_counts(points[clear], said.reviews[clear], len(points)) - MISREAD * opposed
    is_agreed = distinct_counts(points[is_clear], said.reviews[is_clear], len(points)) >= LEAST_REVIEWS

    support[points[~is_con & (opposed > voices)[points]]] = 0
    may_be_needed = is_con & (support[points] >= LEAST_SUPPORT_OF_NEEDED)
    is_quotable = is_quotable & (may_be_needed | (np.abs(said.sides) + said.tells >= LEAST_TO_CHECK))
    rows = np.flatnonzero(is_sided & is_quotable & (is_agreed & (support >= LEAST_SUPPORT))[points])
    rows = rows[firsts_of(said.passages[rows] * 2 + is_con[rows])]
    rows = rows[_may_stand_alone(said.quotes.take(rows), is_con[rows])]
    rows = rows[~_are_no_complaints(said.take(rows), reviews, (is_con & is_doubted)[rows])]
    rows = rows[np.lexsort((points[rows], -support[points[rows]], lists[rows]))]
    rows = rows[_places_of_points(points[rows], lists[rows]) < HIGHLIGHTS + SPARE_POINTS]

    worth = np.zeros(len(points))
    worth[rows] = _worth_alone(said.take(rows), reviews)
    clauses = said.clauses
    worth -= FOR_FURTHER_TOPIC * (np.bincount(clauses)[clauses] > 1)
    rows = _best_of_points(rows, points, worth, MOST_COMPARED)
    rows = rows[~reviews.is_unfit[said.passages[rows]]]
    worth[rows] += WEIGHT_OF_WORDING * _shared_wording(said.quotes.take(rows), points[rows])
    worth[rows] += WEIGHT_OF_MEANING * _shared_meaning(reviews.passages.vectors[said.passages[rows]], points[rows])
    rows = _best_of_points(rows, points, worth, QUOTES_OF_A_POINT)

    count = 2 * len(reviews.titles)
    offered = distinct_counts(lists[rows], points[rows], count)
    places = _places_of_lists(
        distinct_counts(lists[clear], pair_numbers(said.reviews, said.topics)[clear], count), offered
    )
    is_main = is_con[rows] & (_places_of_points(points[rows], lists[rows]) == 0)
    is_needed = is_main & may_be_needed[rows]
    names_fault = is_con & (said.worths > WORTH_OF_TRAIT) & (said.worths <= WORTH_OF_FAULT)
    credits = np.where(is_doubted, -FOR_STARS, FOR_FAULT * names_fault)
    return Candidates(rows, points[rows], lists[rows], places[lists[rows]], is_needed, credits[rows])


def highlights_among(candidates: Candidates, read: Callable[[np.ndarray], Passages]) -> np.ndarray:
    """Returns the places of the chosen candidates. `read` has the encoder read some, and gets as few as can be."""
    _, points, lists, places, is_needed, credits = candidates
    grades = np.full(len(points), UNREAD)
    while True:
        chosen = np.flatnonzero((grades <= UNREAD) | (is_needed & (grades == PASSABLE)))
        chosen = chosen[np.argsort(grades[chosen], kind="stable")]
        chosen = np.sort(chosen[firsts_of(points[chosen])])
        chosen = chosen[positions_of(np.bincount(lists[chosen])) < places[chosen]]
        unread = chosen[grades[chosen] == UNREAD]
        if not len(unread):
            return chosen
        found = read(unread)
        sides = np.where(lists[unread] % 2, -found.sides, found.sides) + credits[unread]
        is_good = (sides >= LEAST_QUOTED_SIDE) & (found.observed >= LEAST_OBSERVED) & (found.tells >= LEAST_TELLS)
        is_good &= sides + found.tells >= LEAST_SIDE_AND_TELLS
        grades[unread] = np.select([is_good, (sides >= CLEAR_SIDE) & (found.tells >= 0.5)], [GOOD, PASSABLE], WRONG)


def _may_stand_alone(quotes: pa.Array, is_con: np.ndarray) -> np.ndarray:
    has_size = (pc.binary_length(quotes).to_numpy() >= LEAST_BYTES) & (
        pc.utf8_length(quotes).to_numpy() <= MOST_CHARACTERS
    )
    is_dependent, is_unreal = (matches(quotes, one) for one in (DEPENDENT, UNREAL))
    return has_size & ~is_dependent & (is_con | ~is_unreal)


def _are_no_complaints(said: Said, reviews: Reviews, is_admirers_con: np.ndarray) -> np.ndarray:
    is_english = np.array(pc.equal(reviews.languages_spoken()[0], "en").fill_null(False))[said.reviews]
    return is_admirers_con & is_english & (~matches(said.quotes, COMPLAINING) | matches(said.quotes, HEARSAY))


def _places_of_points(points: np.ndarray, lists: np.ndarray) -> np.ndarray:
    """Returns the place of each row's point within its list."""
    counted = np.cumsum(np.diff(points, prepend=-1) != 0)
    return counted - counted[np.searchsorted(lists, lists)]


def _best_of_points(rows: np.ndarray, points: np.ndarray, worth: np.ndarray, most: int) -> np.ndarray:
    runs = np.cumsum(np.diff(points[rows], prepend=-1) != 0)
    return rows[np.lexsort((-worth[rows], runs))][positions_of(np.bincount(runs)) < most]


def _worth_alone(said: Said, reviews: Reviews) -> np.ndarray:
    """A good quote is a short, whole sentence with a clear verdict. Stars that bear it out speak against irony."""
    sizes = pc.binary_length(said.quotes).to_numpy()
    is_whole = sizes == reviews.passages.sizes[said.passages]
    opens = ~pc.utf8_is_lower(pc.utf8_slice_codeunits(said.quotes, 0, 1)).to_numpy(zero_copy_only=False)
    stars = np.nan_to_num(said.polarities * (reviews.ratings[said.reviews] - 3)).clip(max=1)
    worth = said.fits + np.abs(said.sides).clip(max=0.8) + said.tells.clip(max=0.9) + WEIGHT_OF_STARS * stars
    worth += WEIGHT_OF_LANGUAGE * reviews.languages_spoken()[1][said.reviews]
    return worth + 0.25 * is_whole + 0.35 * opens - 0.4 * (sizes / USUAL_BYTES - 1).clip(0)


def _shared_wording(quotes: pa.Array, points: np.ndarray) -> np.ndarray:
    """Returns how far the other quotes of its point use each one's pairs of words, as a mean over those pairs."""
    words = Words.of(quotes)
    pairs = (words.numbers.astype(np.int64) * len(words.distinct) + np.roll(words.numbers, -1))[words.has_next]
    owners = words.owners[words.has_next]
    pairs = pair_numbers(points[owners], pairs)
    others = distinct_counts(pairs, owners, len(pairs))[pairs] - 1
    shared = np.bincount(owners, others, len(points)) / np.bincount(points)[points]
    return shared / (np.bincount(owners, minlength=len(points)) + PRIOR_PAIRS)


def _shared_meaning(vectors: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Returns each one's mean cosine with the other quotes of its point, which lie together."""
    if not len(points):
        return np.zeros(0)
    is_first = np.diff(points, prepend=-1) != 0
    units = at_unit_length(vectors.astype(np.float32))
    sums = np.add.reduceat(units, np.flatnonzero(is_first))[np.cumsum(is_first) - 1]
    return (np.einsum("ij,ij->i", units, sums) - 1) / np.bincount(points)[points]


def _places_of_lists(voices: np.ndarray, offered: np.ndarray) -> np.ndarray:
    """Each side gets places by its share of the opinions, and one at least.

    What the cons cannot fill goes to the pros. The reverse holds only where half of the opinions or more are cons.
    """
    pros, cons = offered[::2], offered[1::2]
    share = voices[1::2] / (voices[::2] + voices[1::2]).clip(1)
    for_cons = np.minimum(cons, np.round(HIGHLIGHTS * share).clip(1, HIGHLIGHTS - (pros > 0)))
    for_pros = np.minimum(pros, HIGHLIGHTS - for_cons)
    return np.column_stack([for_pros, np.minimum(cons, np.where(share < 0.5, for_cons, HIGHLIGHTS - for_pros))]).ravel()
