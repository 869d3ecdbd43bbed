"""Makes excerpts: a review's most telling passages, in its own words and order, with each cut marked."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.display.points import RAISED, no_points
from model.display.top_set import CRITICAL_BELOW, FAVOURABLE_FROM
from model.excerpts.choice import MOST_CHARACTERS, Offered, choose
from model.excerpts.leaning import are_taken_back, lean_back
from model.excerpts.shown import Shown
from model.excerpts.worth import focus_of, worth_of
from model.junk.unfit import are_unfit
from model.ragged import members_of
from model.reading.record import Passages
from model.text.patterns import matches
from model.topics.said import Reviews

# In the unit of worth. The second makes up for what the two halves of a sentence lose.
FOR_NO_CUT, FOR_A_WHOLE_SENTENCE = 0.05, 0.6
SENTENCE_END = r"""[.!?。！？।؟]["”')\]]*$"""


class Excerpts(NamedTuple):
    texts: pa.Array  # null if nothing of the review may be quoted
    points: np.ndarray


class Excerpter:
    def __init__(self, table: pa.Table, reviews: Reviews, points: np.ndarray, is_blocked: np.ndarray) -> None:
        """`table` has the TEXTS of `Shown`. The last two have a row for each of the reviews' passages."""
        passages = reviews.passages
        shown = Shown.of(table, reviews.documents, passages.spans)
        is_unfit = is_blocked | reviews.is_unfit
        sizes = pc.utf8_length(shown.texts).to_numpy()
        self._is_whole = (sizes > 0) & (sizes <= MOST_CHARACTERS) & ~shown.has_more
        self._is_whole[passages.owners[is_unfit]] = False
        # Its passages lack what has no letter.
        rows = np.flatnonzero(self._is_whole)
        self._is_whole[rows] = ~are_unfit(shown.texts.take(rows), rows, reviews.languages.take(rows))

        read, owners, is_unfit = passages.take(shown.sources), shown.spans.owners, is_unfit[shown.sources]
        texts = shown.spans.texts(shown.texts)
        follows = shown.follows
        ends_sentence = matches(texts, SENTENCE_END)
        continues = follows & ~shown.opens_line & ~np.roll(ends_sentence, 1)
        worth = worth_of(read, texts, reviews.products[owners], continues | np.roll(continues, -1))
        self.focus = focus_of(read, points[shown.sources, RAISED] > 0, len(table))
        agreement = _verdicts(reviews.ratings, read)[owners] * read.sides
        bonds = np.select([np.roll(is_unfit, 1), continues, follows], [0, FOR_A_WHOLE_SENTENCE, FOR_NO_CUT])
        leaning = lean_back(texts, owners), are_taken_back(texts, read.sides, continues)
        facts = pc.utf8_length(texts).to_numpy(), bonds, *leaning, worth, agreement, points[shown.sources]
        self._offered = Offered._make(column[~is_unfit] for column in (owners, *facts, read.vectors))
        self._shown = shown._replace(spans=shown.spans.take(~is_unfit))

    def alone(self) -> Excerpts:
        """Returns each review's excerpt for a place at which it does not matter what the others say."""
        reviews = np.arange(len(self._is_whole))
        return self.together(reviews, reviews, 0 * reviews)

    def together(self, reviews: np.ndarray, pages: np.ndarray, places: np.ndarray) -> Excerpts:
        """Returns an excerpt for each of the reviews, so that those of a page repeat no point."""
        offered = self._offered
        excerpts, rows, repeats = choose(offered, reviews, pages, places)
        is_whole = self._is_whole[reviews] & ~repeats
        texts = pc.if_else(is_whole, self._shown.texts.take(reviews), self._shown.joined(reviews, excerpts, rows))
        points = no_points(len(reviews))
        np.bitwise_or.at(points, excerpts, offered.points[rows])
        wholes, rows = members_of(offered.reviews, reviews[is_whole])
        np.bitwise_or.at(points, np.flatnonzero(is_whole)[wholes], offered.points[rows])
        return Excerpts(texts.cast(pa.string()), points)


def _verdicts(ratings: np.ndarray, read: Passages) -> np.ndarray:
    """Returns -1 for a critic and 1 for an admirer. Where stars do not say, the words' mean side does, less surely."""
    by_words = np.bincount(read.owners, read.sides, len(ratings)) / np.bincount(read.owners, None, len(ratings)).clip(1)
    return np.select([ratings < CRITICAL_BELOW, ratings >= FAVOURABLE_FROM], [-1, 1], (2 * by_words).clip(-1, 1))
