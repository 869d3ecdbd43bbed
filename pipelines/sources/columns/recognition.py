"""Recognises a field's column by its name and its values together."""

import re
from collections.abc import Sequence
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa

from pipelines.sources.columns.column_values import ColumnValues
from pipelines.sources.limits import LONGEST_NAME
from pipelines.sources.names import name_words
from pipelines.sources.names.name_words import LAST, LOOSE, NOTE, RULES, words_of
from pipelines.sources.names.usual_names import REVIEW_NAMES, bare, stem

# Between the columns of a text that is written in several, such as pros and cons.
JOINED_BY = " + "
# The share of a column's values that must be readable. A usual name needs less proof than a guess from words.
READABLE_UNDER_A_USUAL_NAME = 0.5
READABLE_UNDER_ANOTHER_NAME = 0.8
HINTED = {"votes": "votes", "rating": "ratings", "posted_at": "dates", "photos": "photos"}
# The last part of a nested name counts as a usual name for these fields, as in details.headline.
FOUND_IN_OBJECTS = {*HINTED, "product_id", "title", "text", "down_votes", "verified", "language"}
FITS, OUTDONE, EMPTY, UNREADABLE = range(4)
# Trying a column as dates takes a slow query, and an object with many keys can give hundreds of columns.
MOST_DATE_COLUMNS = 30
# A column is outdone by one that is filled in this many times as many rows.
TIMES_FULLER = {"product_id": 1.1, "review_id": 2, "text": 2}
# The last part of a nested name that only wraps its value, as in Apple's content.label.
WRAPPER = re.compile(r"\.(label|value|\$t|#text)$")

# What a catalogue calls a product's description, and a review file may call its text.
DESCRIBES = frozenset({"description", "body", "content"})
SIGNS_OF_A_CATALOGUE = frozenset({"price", "msrp", "stock", "inventory", "preis", "prix", "precio", "harga"})
SIGNS_OF_ORDERS = frozenset({"order", "ticket", "invoice", "shipping", "billing"})
PRODUCT_KEYS = frozenset({"productid", "sku", "asin"})
WHEN = name_words.TIME | name_words.POSTED
WRITER = frozenset({"reviewer", "user", "customer", "consumer", "buyer", "guest", "nickname"})


class Candidate(NamedTuple):
    fit: int
    rank: float
    is_usual: bool
    column: str


class Recogniser:
    """Looks at the first rows of a review file."""

    def __init__(self, columns: pa.Table, products: pa.Array | None) -> None:
        self.columns = columns
        self.products = products
        self._values: dict[str, ColumnValues] = {}

    def values(self, column: str) -> ColumnValues:
        if column not in self._values:
            self._values[column] = ColumnValues(self.columns[column].combine_chunks(), self.products)
        return self._values[column]

    def likeliest(self, field: str, free: list[str]) -> list[str]:
        """Returns the field's column, or none, or several if their usual names are equally likely."""
        named = [(column, *rank) for column in free if (rank := rank_of(field, column))]
        named = [(column, rank, is_usual) for column, rank, is_usual in named if not self._is_other(field, column)]
        if field == "posted_at" and len(named) > MOST_DATE_COLUMNS:
            named = sorted(named, key=lambda one: one[1])[:MOST_DATE_COLUMNS]
        if field == "reply" and not named:
            return self._comment_as_reply(free)
        if len(named) == 1 and named[0][2] and field != "text":
            return [named[0][0]]
        candidates = [Candidate(self._fit(field, name, usual), rank, usual, name) for name, rank, usual in named]
        enough = (FITS, EMPTY) if field == "incentivized" else (FITS,)  # The first rows may well have no such review.
        candidates = [candidate for candidate in candidates if candidate.is_usual or candidate.fit in enough]
        if field == "posted_at" and any(candidate.is_usual and candidate.fit == EMPTY for candidate in candidates):
            candidates = [one for one in candidates if not words_of(one.column) & name_words.CHANGED]
        fitting = [candidate.column for candidate in candidates if candidate.fit == FITS]
        candidates = [
            one._replace(fit=OUTDONE) if one.fit == FITS and self._is_outdone(field, one.column, fitting) else one
            for one in candidates
        ]
        best = min(candidates, default=None)
        tied = [candidate.column for candidate in candidates if best and candidate[:3] == best[:3]]
        if best and (best.fit != FITS or not best.is_usual):
            tied = [max(tied, key=lambda column: self._amount(field, column))]
        if field == "text":
            texts = self._with_pros_and_cons(tied, free)
            return texts if texts != tied or len(tied) > 1 else self._named_or_nameless(best, tied, free)
        if field == "posted_at" and not tied:
            return self._dates_by_values(free)
        if field == "product_id" and len(tied) == 1:
            return [_id_beside(tied[0], [one.column for one in candidates if one.fit == FITS and one.rank < LOOSE])]
        if field == "photos" and len(tied) == 1:
            return [self._list_beside(tied[0], candidates)]
        return tied

    def lookalike(self, field: str, free: list[str]) -> str | None:
        """Returns an unused column that may hold the field. For those HINTED, it needs less proof than `likeliest`."""
        filled = [column for column in free if len(self.values(column).filled)]
        named = [column for column in filled if rank_of(field, column) and not self._is_other(field, column)]
        named.sort(key=lambda column: rank_of(field, column) or ())
        for column in named[:MOST_DATE_COLUMNS] if field == "posted_at" else named:
            if self._fit(field, column, is_usual=field in HINTED) == FITS:
                return column
        return next((column for column in filled if field in HINTED and self._looks_like(field, column)), None)

    def are_swapped(self, title: str, text: str) -> bool:
        """Some sites call the body a summary, and its headline the review."""
        titles, texts = self.values(title), self.values(text)
        is_longer = titles.characters > 1.5 * texts.characters and len(texts.filled) >= len(titles.filled) > 3
        return "summary" in words_of(title) and is_longer and texts.characters < 40 * len(texts.filled)

    def _named_or_nameless(self, best: Candidate | None, named: list[str], free: list[str]) -> list[str]:
        """A column whose name says nothing has a chance only where no name is both clear and true."""
        if best is None or best.fit == UNREADABLE:
            return self._texts_by_values(free) or named
        may_be_reply = name_words.is_comment_beside_a_review(words_of(named[0]))
        if best.is_usual and not may_be_reply:
            return named
        enough = TIMES_FULLER["text"] * len(self.values(named[0]).filled)
        fuller = self._texts_by_values([column for column in free if len(self.values(column).filled) > enough])
        return fuller if fuller and may_be_reply else named + fuller

    def _texts_by_values(self, free: list[str]) -> list[str]:
        """Returns the columns whose names say nothing, and whose values are a review's."""
        if self._names_any(SIGNS_OF_ORDERS) and not self._has_stars:
            return []
        unnamed = [column for column in free if is_nameless(column)]
        return [name for name in unnamed if self.values(name).holds_sentences and not self._is_other("text", name)]

    def _dates_by_values(self, free: list[str]) -> list[str]:
        """Takes the only column whose cells open with a date. A bare date could be anything's, so it is only hinted."""
        nameless = [column for column in free if not words_of(column) & name_words.PRIVATE]
        shared = [column for column in nameless if self.values(column).holds_dates_before_words][:MOST_DATE_COLUMNS]
        dated = [column for column in shared if self._looks_like("posted_at", column)]
        return dated if len(dated) == 1 else []

    def _comment_as_reply(self, free: list[str]) -> list[str]:
        taken = [column for column in self.columns.column_names if column not in free]
        texts = [words_of(column) for column in taken if rank_of("text", column) and not words_of(column) & WHEN]
        if not texts or any("comment" in words for words in texts):
            return []
        comments = [column for column in free if name_words.is_comment_beside_a_review(words_of(column))]
        return [column for column in comments if self._fit("reply", column, is_usual=False) != UNREADABLE][:1]

    def _is_a_reply(self, column: str) -> bool:
        """A comment that can be made public or not, beside another text, is the shop's."""
        if name_words.is_comment_beside_a_review(words_of(column)):
            others = [words_of(name) for name in self.columns.column_names if name != column and rank_of("text", name)]
            if {"comment", "public"} in others and any("comment" not in words for words in others):
                return True
        return self.values(column).holds_replies

    def _describes_products(self, column: str) -> bool:
        """Tells whether the file is a catalogue, with this column as its descriptions. No one sign would show it."""
        said = words_of(column) & (name_words.TEXT | name_words.REVIEW)
        if not said <= DESCRIBES or self._names_any(WRITER):
            return False
        names = map(words_of, self.columns.column_names)
        counts_reviews = any(
            words & (name_words.REVIEW | name_words.RATING) and words & name_words.SUMMED for words in names
        )
        signs = (
            said <= {"description"},
            counts_reviews or self._names_any(SIGNS_OF_A_CATALOGUE),
            self.values(column).is_one_for_each_product or self._lists_products,
            not self._has_stars,
        )
        return sum(signs) >= 3

    def _names_any(self, words: frozenset[str]) -> bool:
        return any(words_of(column) & words for column in self.columns.column_names)

    @cached_property
    def _lists_products(self) -> bool:
        """Whether a column names another product in each row, though --map made the whole file one."""
        named = [self.values(column) for column in self.columns.column_names if rank_of("product_title", column)]
        named += [self.values(column) for column in self.columns.column_names if bare(column) in PRODUCT_KEYS]
        return any(len(values.filled) > 1 and values.share_distinct == 1 for values in named)

    @cached_property
    def _has_stars(self) -> bool:
        rated = [column for column in self.columns.column_names if rank_of("rating", column)]
        return any(self.values(column).holds_whole_ratings for column in rated)

    def _is_outdone(self, field: str, column: str, fitting: list[str]) -> bool:
        values = self.values(column)
        others = [self.values(other) for other in fitting if not words_of(other) & name_words.TRANSFORMED]
        if field == "rating":
            return values.holds_signs and not all(other.holds_signs for other in others)
        if field == "title":
            return values.is_the_products and not all(other.is_the_products for other in others)
        if field == "product_id":  # A name does not outdo an id, since a row without the id is rather a broken one.
            others = [self.values(other) for other in fitting if words_of(other) & name_words.ID]
        return field in TIMES_FULLER and any(
            len(other.filled) > TIMES_FULLER[field] * len(values.filled) for other in others
        )

    def _is_other(self, field: str, column: str) -> bool:
        """Tells whether the values show that the column holds something else, whatever its name."""
        values = self.values(column)
        if field != "photos" and values.holds_objects:
            return True
        if field in ("votes", "down_votes", "total_votes"):
            return values.holds_ratios
        if field == "review_id":
            return (values.is_the_products or values.repeats) and not words_of(column) & name_words.REVIEW
        if field == "reviewer_id":  # An id that a product's reviews all share is the shop's, or the exporter's.
            return values.holds_contacts or values.is_the_products
        if field == "product_id":
            return bare(column) == "id" and not values.repeats
        if field == "text":
            is_count = bare(column) in ("reviews", "comments") and len(values.filled) and not values.share_of_words
            return bool(is_count) or self._is_a_reply(column) or self._describes_products(column)
        if field == "reply":
            return bool(len(values.filled)) and not values.share_of_words
        if field == "rating":
            return values.holds_averages
        if field == "photos" and bare(column) != "photos":
            return values.holds_no_addresses or (values.is_the_products and not words_of(column) & name_words.REVIEW)
        if field == "posted_at":
            return bare(column) in ("timestamp", "time", "datetime") and values.is_within(timedelta(hours=1))
        return False

    def _fit(self, field: str, column: str, is_usual: bool) -> int:
        values = self.values(column)
        if not len(values.filled):
            return EMPTY
        needed = READABLE_UNDER_A_USUAL_NAME if is_usual else READABLE_UNDER_ANOTHER_NAME
        names_product = bool(words_of(column) & name_words.THING)
        match field:
            case "votes" | "down_votes" | "total_votes":
                fits = values.share_of_counts >= needed
            case "rating":
                is_the_products = names_product and values.is_the_products
                fits = not is_the_products and values.share_of_ratings >= needed
            case "posted_at":
                says_posted = words_of(column) & (name_words.REVIEW | name_words.POSTED)
                fits = values.share_of_dates >= needed and bool(says_posted or not values.is_within(timedelta(days=1)))
            case "photos":
                is_the_products = values.is_the_products or (names_product and values.share_distinct < 0.9)
                fits = not is_the_products and values.share_of_photos() >= needed
            case "text" if not is_usual:
                is_anothers = values.is_the_products or values.share_of_years >= needed
                fits = values.share_of_phrases >= READABLE_UNDER_A_USUAL_NAME and not is_anothers
            case "text" | "title" | "reply":
                fits = values.share_of_words >= needed and (is_usual or field == "reply" or not values.is_the_products)
            case "review_id":
                fits = is_usual or values.share_distinct >= 0.95
            case _:
                fits = True
        return FITS if fits else UNREADABLE

    def _amount(self, field: str, column: str) -> float:
        values = self.values(column)
        return values.characters if field == "text" else values.photos if field == "photos" else len(values.filled)

    def _with_pros_and_cons(self, bodies: list[str], free: list[str]) -> list[str]:
        """Adds the two sides of a review to its body. Lists of ticked tags count only where there is no body."""
        sides = []
        for side in (name_words.PROS, name_words.CONS):
            named = [column for column in free if name_words.side_of(words_of(WRAPPER.sub("", column))) is side]
            named = [column for column in named if self._fit("text", column, is_usual=True) != UNREADABLE]
            sides += sorted(named, key=lambda column: -self.values(column).characters)[:1]
        written = [self.values(column) for column in sides if len(self.values(column).filled)]
        is_prose = any(not values.holds_lists and not values.holds_objects for values in written)
        if len(sides) < 2 or len(bodies) > 1 or not written or (bodies and not is_prose):
            return bodies
        return [JOINED_BY.join([*bodies, *sides])]

    def _list_beside(self, column: str, candidates: list[Candidate]) -> str:
        """Prefers the column with all of a review's photos to one with its first."""
        fitting = [other.column for other in candidates if other.fit == FITS and other.rank < LAST]
        return max([column, *fitting], key=lambda name: self.values(name).photos)

    def _looks_like(self, field: str, column: str) -> bool:
        words, values = words_of(column), self.values(column)
        if name_words.is_about_another(words) or words & name_words.ID or values.is_the_products:
            return False
        match field:
            case "votes":
                return values.share_of_vote_phrases >= READABLE_UNDER_A_USUAL_NAME
            case "rating":
                is_named = bool(words & name_words.RATING) and not words & name_words.SUMMED
                is_count = words & (name_words.SUMMED | {"page", "position", "quantity", "number"})
                return not is_count and values.holds_stars and (is_named or len(values.filled) == len(values.cells))
            case "posted_at":
                is_written = values.share_of_years >= READABLE_UNDER_A_USUAL_NAME
                is_free = not words & name_words.OTHER_TIME and not self._is_other(field, column)
                return is_free and is_written and values.share_of_dates >= READABLE_UNDER_ANOTHER_NAME
            case _:
                is_free = not words & name_words.NOT_PHOTOS
                return is_free and values.share_of_photos(with_any_url=False) >= READABLE_UNDER_ANOTHER_NAME


def rank_of(field: str, column: str) -> tuple[float, bool] | None:
    """Returns how likely the name is to be the field's, where less is likelier, and whether it is a usual name."""
    if len(column) > LONGEST_NAME:
        return None
    if field in ("title", "text", "reply") and _words_with_notes(column) & name_words.PRIVATE:
        return None
    if WRAPPER.search(column):
        rank = rank_of(field, WRAPPER.sub("", column))
        return rank and (rank[0] + 0.1, False)
    if column.casefold().startswith(("comment.", "comments.")):  # As often the shop's reply as the review.
        by_words = RULES[field](words_of(column)) if field in RULES else None
        return None if by_words is None else (by_words, False)
    line = _usual_line(field, stem(column))
    if line is not None:
        return line, True
    line = _usual_line(field, NOTE.sub("", column))
    if line is not None and not _words_with_notes(column) & name_words.OTHER_TIME:
        return line + 0.1, False
    path, _, last = column.rpartition(".")
    # An object such as likeDislike names both sides, and only its keys tell them apart.
    has_both_sides = (
        field.endswith("votes") and words_of(path) & name_words.LIKED and words_of(path) & name_words.AGAINST
    )
    ranks = [RULES[field](words_of(last if has_both_sides else column))] if field in RULES else []
    line = _usual_line(field, last) if path and field in FOUND_IN_OBJECTS and last not in ("key", "handle") else None
    if line is not None and not name_words.is_about_another(words_of(path)) and not words_of(path) & name_words.PHOTO:
        ranks.append(LAST - 1 + line / 100)
    known = [rank for rank in ranks if rank is not None]
    return (min(known), False) if known else None


def with_usual_name(lines: Sequence[str], free: pa.Table) -> list[str]:
    """Returns the equally likely columns by their names alone, preferring those that hold values.

    That serves for products, and where a header looks like a row. The likeliest line of names comes first.
    """
    groups = [[name for name in free.column_names if stem(name) in set(map(bare, line.split()))] for line in lines]
    for group in groups:
        if filled := [name for name in group if free[name].null_count < len(free)]:
            return filled
    return next(filter(None, groups), [])[:1]


def is_nameless(column: str) -> bool:
    """Tells whether a name is no field's, and says nothing against the text."""
    is_known = any(rank_of(field, column) for field in REVIEW_NAMES if field not in ("text", "posted_at"))
    return not is_known and name_words.may_hold_the_text(_words_with_notes(column))


def _words_with_notes(column: str) -> name_words.Words:
    return words_of(re.sub(r"[()\[\]]", " ", column))


def _usual_line(field: str, name: str) -> int | None:
    name = bare(name)
    return next((line for line, names in enumerate(_USUAL[field]) if name in names), None)


_USUAL = {field: [set(map(bare, line.split())) for line in lines] for field, lines in REVIEW_NAMES.items()}


def _id_beside(column: str, others: list[str]) -> str:
    """Prefers restaurant_id to restaurant_name, though only the second is a usual name."""
    words = words_of(column)
    ids = [other for other in others if words_of(other) & name_words.ID and words_of(other) & words & name_words.THING]
    return ids[0] if ids and not words & name_words.ID and words & name_words.NAME else column


def reads_as_data(names: list[str]) -> bool:
    """Tells whether a header is really the first review: it has no usual name, but numbers, dates or a sentence."""
    if any(_usual_line(field, name) is not None for field in ("product_id", "text", "rating") for name in names):
        return False
    values = [
        name for name in names if re.match(r"[-+]?\d[\d\W]*(T[\d\WZ]*)?( \(\d+\))?$|https?://|.{60}.*[^?)]$", name)
    ]
    is_numbered = names[-2:] == [str(len(names) - 2), str(len(names) - 1)]
    return len(values) >= len(names) / 4 and not is_numbered
