"""Makes excerpts: a review's most telling passages, in its own words and order, with each cut marked."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.display.points import RAISED, no_points
from model.display.top_set import CRITICAL_BELOW, FAVOURABLE_FROM
from model.excerpts.choice import MOST_CHARACTERS, Offered, choose
from model.excerpts.shown import Shown
from model.excerpts.unfit import are_unfit
from model.excerpts.worth import focus_of, worth_of
from model.ragged import members_of
from model.topics.said import Reviews

SENTENCE_END = r"""[.!?。！？।؟]["”')\]]*$"""


class Excerpts(NamedTuple):
    texts: pa.Array  # null if nothing of the review may be quoted
    points: np.ndarray


class Excerpter:
    def __init__(self, table: pa.Table, reviews: Reviews, points: np.ndarray, is_blocked: np.ndarray) -> None:
        """`table` has the TEXTS of `Shown`. The last two have a row for each of the reviews' passages."""
        shown = Shown.of(table, reviews.documents, reviews.passages.spans)
        read, owners = reviews.passages.take(shown.sources), shown.spans.owners
        texts = shown.spans.texts(shown.texts)
        is_unfit = is_blocked[shown.sources] | are_unfit(texts, owners, reviews.languages.take(owners))
        is_short = pc.utf8_length(shown.texts).to_numpy() <= MOST_CHARACTERS
        has_cuts = table["shown_text"].is_valid().to_numpy() | table["shown_title"].is_valid().to_numpy()
        self._is_whole = is_short & ~has_cuts & (np.bincount(owners, is_unfit, len(table)) == 0)
        self._is_whole &= np.bincount(owners, minlength=len(table)) > 0

        follows = shown.follows
        goes_on = np.roll(follows, -1) & ~np.array(pc.match_substring_regex(texts, SENTENCE_END), bool)
        worth = worth_of(read, texts, reviews.products[owners], goes_on | np.roll(goes_on, 1))
        self.focus = focus_of(read, points[shown.sources, RAISED] > 0, len(table))
        verdicts = np.select([reviews.ratings < CRITICAL_BELOW, reviews.ratings >= FAVOURABLE_FROM], [-1, 1])
        verdicts = np.where(verdicts, verdicts, np.sign(np.bincount(owners, read.sides, len(table))))
        characters = pc.utf8_length(texts).to_numpy()
        facts = follows & ~np.roll(is_unfit, 1), worth, verdicts[owners] * read.sides, points[shown.sources]
        self._offered = Offered._make(column[~is_unfit] for column in (owners, characters, *facts, read.vectors))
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
