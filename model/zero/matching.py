"""Matches reviews with their product: its description and photos, and its other reviews' passages and photos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from model.junk.flags import Flag
from model.zero.photo_match import PhotoMatch, match_photos
from model.zero.reference import Product, Review
from model.zero.text_match import FIRST_READING, SECOND_READING, Space, TextMatch, match_text, passages_read

# What the matching tells a ranker. A signal is NaN where there was nothing to match with.
MATCH_SIGNALS = ("on the subject", "review match", "description match", "photo match")


class Match(NamedTuple):
    text: TextMatch | None = None
    photos: PhotoMatch | None = None

    @property
    def signals(self) -> list[float]:
        of_text = [self.text.log_share, self.text.agreement, self.text.coverage] if self.text else [np.nan] * 3
        return [*of_text, self.photos.likeness if self.photos else np.nan]

    @property
    def flags(self) -> list[Flag]:
        return [part.flag for part in self if part and part.flag]


@dataclass(frozen=True)
class MatchWeights:
    """How a ranker turns the signals of a match into an addition to its score."""

    weights: np.ndarray
    centres: np.ndarray  # the value at which a signal adds nothing, which is what an unmatched review gets

    def terms(self, matches: Sequence[Match]) -> np.ndarray:
        """Returns what each signal adds to each review's score, as [reviews, MATCH_SIGNALS]."""
        signals = np.array([match.signals for match in matches]).reshape(-1, len(MATCH_SIGNALS))
        return np.nan_to_num((signals - self.centres) * self.weights)


class Request(NamedTuple):
    product: Product
    review: Review


class Vectors(Protocol):
    """Where vectors come from. `prepare` computes them in bulk, and then they are read one bucket at a time."""

    def prepare(self, passages: Mapping[int, Mapping[str, bytes]], photos: set[bytes]) -> None:
        """Encodes what is new. `passages` holds, by bucket, each passage with the key of the text that it is from."""
        ...

    def space(self) -> Space | None:
        """Returns the encoded prototypes, or None if there is no sentence encoder."""
        ...

    def of_passages(self, bucket: int, passages: set[str]) -> Mapping[str, np.ndarray]:
        """Leaves out those that could not be encoded."""
        ...

    def of_photos(self, photos: set[bytes]) -> Mapping[bytes, np.ndarray]:
        """Leaves out those that could not be encoded."""
        ...


def matches_of(requests: Sequence[Request], vectors: Vectors) -> list[Match]:
    """Reads a few passages of each review, and more of those in which one of them is weak."""
    matches = _matched(requests, vectors, FIRST_READING)
    doubtful = [row for row, match in enumerate(matches) if match.text and match.text.deserves_second_reading]
    for row, match in zip(
        doubtful, _matched([requests[row] for row in doubtful], vectors, SECOND_READING), strict=True
    ):
        matches[row] = match if match.text else matches[row]
    return matches


def _matched(requests: Sequence[Request], vectors: Vectors, most_passages: int) -> list[Match]:
    rows_of: dict[int, list[int]] = {}
    passages: dict[int, dict[str, bytes]] = {}
    photos: dict[int, set[bytes]] = {}
    for row, (product, review) in enumerate(requests):
        rows_of.setdefault(product.bucket, []).append(row)
        wanted = passages.setdefault(product.bucket, {})
        if read := passages_read(review, most_passages):
            wanted |= dict.fromkeys(read, review.key)
            wanted |= {source.passage: source.key for source in product.sources_for(review)}
        wanted_photos = photos.setdefault(product.bucket, set())
        if review.photos:
            wanted_photos.update(review.photos, product.photos, product.photos_beside(review))
    vectors.prepare(passages, set().union(*photos.values()))

    matches = [Match()] * len(requests)
    space = vectors.space() if requests else None
    for bucket, rows in rows_of.items():
        of_passages = vectors.of_passages(bucket, set(passages[bucket]))
        of_photos = vectors.of_photos(photos[bucket])
        for row in rows:
            product, review = requests[row]
            text = match_text(review, product, most_passages, of_passages, space) if space else None
            beside = product.photos_beside(review)
            matches[row] = Match(text, match_photos(review.photos, product.photos, beside, of_photos))
    return matches
