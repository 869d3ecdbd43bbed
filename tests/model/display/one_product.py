"""Invented reviews for the tests of a page. They come best first, unless scores are given."""

import random

import numpy as np
import pyarrow as pa

from model.display.near_duplicates import sketches_of
from model.display.page import Group
from model.display.page_order import page_order_of
from model.display.place_reasons import reasons_for
from model.display.points import points_of
from model.display.reviews import PageReviews
from model.display.settings import DisplaySettings

LABELS = ("battery life", "sound", "price")


def prose(seed, words=40):
    draw = random.Random(seed)
    return " ".join("".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=5)) for _ in range(words))


class Page:
    """A column is a list, or a dict with the rows that have a value. `praise` and `complaint` hold topics' numbers."""

    def __init__(self, count, flagged=(), hidden=(), allowed=(), settings=None, **columns):
        def column(name, default):
            given = columns.pop(name, None) or {}
            return [given.get(row, default(row)) for row in range(count)] if isinstance(given, dict) else given

        def numbers(name, default=np.nan):
            return np.array(column(name, lambda row: default), float)

        self.rows = np.arange(count)
        ages, praise, complaint = numbers("ages"), numbers("praise"), numbers("complaint")
        said = np.flatnonzero(~np.isnan(topics := np.fmax(praise, complaint)))
        self.points = points_of(said, count, topics[said], said >= 0, np.where(np.isnan(praise[said]), -1, 1))
        texts = [text or "" for text in column("texts", prose)]
        reviews = PageReviews(
            groups=numbers("products", 0).astype(int),
            ratings=numbers("ratings"),
            votes=np.nan_to_num(numbers("votes")),
            down_votes=np.nan_to_num(numbers("down_votes")),
            verified=numbers("verified"),
            posted=-ages,
            ages=ages,
            languages=np.array(column("languages", lambda row: "en")),
            sketches=sketches_of(pa.array(texts)),
            text_keys=np.array([texts.index(text) for text in texts]),
            reviewers=numbers("reviewers", 0).astype(np.uint64),
            is_hidden=np.isin(self.rows, hidden),
            has_details=np.zeros(len(self.rows), bool),
            is_incentivized=numbers("incentivized", 0) > 0,
            lengths=numbers("lengths", 240),
            has_excerpt=numbers("has_excerpt", 1) > 0,
            points=self.points,
            focus=numbers("focus", 0.5),
        )
        scores = np.array(column("scores", lambda row: count - row), float)
        by_context = numbers("by_context", 0)
        assert not columns
        chosen = DisplaySettings(**settings or {})
        self.page_order = page_order_of(
            reviews, scores, by_context, np.isin(self.rows, flagged), np.isin(self.rows, allowed), chosen
        )
        self.group = Group(reviews, self.page_order, np.flatnonzero(reviews.groups == 0), chosen.balanced)

    def top(self, pins=(), own=(), language=None):
        return self.group.leading(pins, np.isin(self.rows, own), language)

    def stars(self):
        return self.group.ratings[self.top()].tolist()

    def reasons(self, pins=()):
        top = self.top(pins)
        reasons = reasons_for(self.group, top, {pin.row for pin in pins}, self.points[top[:5]], LABELS)
        return dict(zip(top, reasons, strict=True))
