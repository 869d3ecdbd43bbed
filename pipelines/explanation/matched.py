"""Matches one review or draft with its published product, as a night's cascade would."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from model.explanation.scorer import Document
from model.junk.flags import Flag
from model.junk.screening import screen
from model.junk.statistics import Statistics
from model.progress import log
from model.zero.matching import Match, Request, matches_of
from model.zero.reference import Product, Review
from pipelines.matching.vectors import UnstoredVectors


class Checked(NamedTuple):
    match: Match
    flags: list[Flag]


@dataclass(frozen=True)
class ProductMatcher:
    statistics: Statistics
    vectors: UnstoredVectors | None  # None if the encoders are switched off
    bucket: int
    product: Document
    reviews: Sequence[Document]

    def checked(self, document: Document) -> Checked:
        flags = screen(document.whole, self.statistics).flags
        if self.vectors is None:
            return Checked(Match(), flags)
        (match,) = matches_of([Request(self._sample, self._review(document))], self.vectors)
        for failure in self.vectors.failures.values():
            log.warning("%s", failure)
        known = {flag.flag for flag in flags}
        return Checked(match, [*flags, *(flag for flag in match.flags if flag.flag not in known)])

    @cached_property
    def _sample(self) -> Product:
        by_key = {review.text_key: review for review in self.reviews}
        reviews = (self._review(by_key[key]) for key in sorted(by_key))
        described = Review(self.product.text_key, self.product.whole, photos=_photo_keys(self.product))
        return Product.sampled(self.bucket, described, reviews, len(by_key), map(_photo_keys, self.reviews))

    def _review(self, document: Document) -> Review:
        screened = screen(document.whole, self.statistics)
        return Review(document.text_key, screened.content, bool(screened.flags), _photo_keys(document))


def _photo_keys(document: Document) -> tuple[bytes, ...]:
    return tuple(photo.key for photo in document.photos)
