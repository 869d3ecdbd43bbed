"""Chooses the few passages that sum a product up: what most reviewers praise, and what most complain of."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.junk.masks import MASK
from model.junk.profanity import has_profanity
from model.reading.record import LEAST_SIDE

HIGHLIGHTS = 5
# A quote must be clearer than LEAST_SIDE, and more so if its review's stars do not bear it out.
LEAST_QUOTED_SENTIMENT = 0.25
LEAST_UNSUPPORTED_SENTIMENT = 0.5
# A quote that does not use its topic's label must fit the topic this well.
LEAST_UNNAMED_FIT = 0.75
# In bytes of UTF-8, which say about as much in any script.
LEAST_BYTES = 20
BEST_BYTES = 90
MOST_CHARACTERS = 180
# With this many reviews, a point that only one of them makes is no highlight.
REVIEWS_FOR_AGREEMENT = 30
# A sentence with "but" often has two verdicts, or answers the sentence before it.
CONTRAST = re.compile(
    r"\b(?:but|however|(?:al)?though|except|aber|jedoch|obwohl|mais|per[oò]|porém|maar|но|однако|хотя|(?:te)?tapi)\b"
    r"|但是|可是|けど|しかし|지만",
    re.IGNORECASE,
)
# Arrow searches far faster, but knows the ends of words only in ASCII.
TRACE_OF_CONTRAST = CONTRAST.pattern.replace(r"\b", "")
CONTRAST_PENALTY = 0.6


class Passages(NamedTuple):
    """A product's passages that have a topic."""

    reviews: np.ndarray
    ratings: np.ndarray  # of their reviews, or NaN
    topics: np.ndarray
    sentiment: np.ndarray
    worth: np.ndarray  # as a quote, or -inf


def polarity_of(sentiment: np.ndarray, ratings: np.ndarray) -> np.ndarray:
    """Returns 1 for praise, -1 for a complaint and 0 for neither.

    Words alone can mislead, so a one-star review is never taken to praise, nor a five-star one to complain.
    """
    sides = np.where(np.abs(sentiment) >= LEAST_SIDE, np.sign(sentiment), 0).astype(np.int8)
    return np.where(sides * (ratings - 3) <= -2, 0, sides)


def worth_as_quote(
    quotes: pa.ChunkedArray, is_named: np.ndarray, fit: np.ndarray, sentiment: np.ndarray, substance: np.ndarray
) -> np.ndarray:
    """A good quote is a short, whole statement that names its topic and gives a clear verdict on it."""
    sizes = pc.binary_length(quotes).to_numpy()
    is_unfinished = pc.is_in(pc.utf8_slice_codeunits(quotes, -1), pa.array(list("?？,;:，、"))).to_numpy()
    can_stand_alone = (pc.utf8_length(quotes).to_numpy() <= MOST_CHARACTERS) & ~is_unfinished
    worth = fit + 0.8 * is_named + np.abs(sentiment).clip(max=0.8) + 0.8 * substance.clip(max=1)
    worth -= 0.5 * (sizes / BEST_BYTES - 1).clip(0)
    is_quotable = can_stand_alone & (sizes >= LEAST_BYTES) & (is_named | (fit >= LEAST_UNNAMED_FIT))
    # The search is slow, and a passage with a fainter verdict is never quoted.
    rows = np.flatnonzero(is_quotable & (np.abs(sentiment) >= LEAST_QUOTED_SENTIMENT))
    rows = rows[pc.match_substring_regex(quotes.take(rows), TRACE_OF_CONTRAST, ignore_case=True).to_numpy()]
    has_contrast = [bool(CONTRAST.search(quote)) for quote in quotes.take(rows).to_pylist()]
    worth[rows] -= CONTRAST_PENALTY * np.array(has_contrast)
    return np.where(is_quotable, worth, -np.inf)


def is_unfit_to_show(passages: pa.Array, languages: pa.Array | None = None) -> np.ndarray:
    """Marks the passages that swear, or that held a personal detail."""
    has_mask = pc.match_substring_regex(passages, MASK.pattern).to_numpy(zero_copy_only=False)
    return has_mask | has_profanity(passages, languages)


def highlights_of(passages: Passages) -> list[int]:
    """Returns the rows of the pros, and then of the cons. Each side gets places by its share of the opinions."""
    reviews, ratings, topics, sentiment, worth = passages
    least_support = 2 if len(np.unique(reviews)) >= REVIEWS_FOR_AGREEMENT else 1
    points = {}
    opinions = {}
    for side in (1, -1):
        strength = side * sentiment
        agreement = np.nan_to_num(side * (ratings - 3), nan=1)
        is_voiced = polarity_of(sentiment, ratings) == side
        is_quotable = is_voiced & (worth > -np.inf)
        is_quotable &= strength >= np.where(agreement > 0, LEAST_QUOTED_SENTIMENT, LEAST_UNSUPPORTED_SENTIMENT)
        ranked = []
        for topic in np.unique(topics[is_quotable]):
            support = len(np.unique(reviews[is_voiced & (topics == topic)]))
            rows = np.flatnonzero(is_quotable & (topics == topic))
            rows = rows[np.argsort(-worth[rows], kind="stable")]
            if support >= least_support:
                ranked.append((np.log(support) + 2 * worth[rows[0]], rows))
        points[side] = [rows for _, rows in sorted(ranked, key=lambda point: -point[0])]
        opinions[side] = len(np.unique(reviews[is_voiced]))

    share_of_cons = opinions[-1] / max(1, sum(opinions.values()))
    cons = min(len(points[-1]), int(np.clip(round(HIGHLIGHTS * share_of_cons), 1, HIGHLIGHTS - bool(points[1]))))
    pros = min(len(points[1]), HIGHLIGHTS - cons)
    chosen: list[int] = []
    for rows in (*points[1][:pros], *points[-1][:cons]):
        unheard = rows[:3][~np.isin(reviews[rows[:3]], reviews[chosen])]
        chosen.append(int(unheard[0] if len(unheard) else rows[0]))
    return chosen
