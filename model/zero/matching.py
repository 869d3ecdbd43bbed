"""Matches reviews with their product: its description and photos, and its other reviews' passages and photos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from model.examples import Matches
from model.junk.flags import Flag, quoted
from model.reading.record import LEAST_SIDE, Kind, Passages
from model.zero.photo_match import TOP_K, PhotoMatch, match_photos
from model.zero.telling import PASSAGE_SIGNALS, TEXT_SIGNALS, Telling
from model.zero.text_flags import BARS, EVIDENCE, text_flags
from model.zero.text_match import NO_SOURCE, PassageMatches, match_passages

PHOTO_MATCH = "photo match"
# What the reading and the matching tell a ranker. A signal is NaN where there was nothing to read or to match with.
MATCH_SIGNALS = (*TEXT_SIGNALS, PHOTO_MATCH)
# So many of a product's reviews with photos are matched, each with the photos of so many others.
PICTURED_REVIEWS = 48
OTHER_PHOTOS = 24


class MatchScorer(Protocol):
    def terms(self, matches: Matches) -> np.ndarray:
        """Returns what each of the MATCH_SIGNALS adds to each review's score."""
        ...


@dataclass(frozen=True)
class MatchWeights:
    weights: np.ndarray
    centres: np.ndarray  # the value at which a signal adds nothing

    def terms(self, matches: Matches) -> np.ndarray:
        return np.nan_to_num((matches.signals - self.centres) * self.weights)


def unmatched(reviews: int) -> Matches:
    unknown = (np.full((reviews, columns), np.nan) for columns in (len(MATCH_SIGNALS), TOP_K))
    return Matches._make([*unknown, *np.zeros((3, 0), int), np.zeros((0, len(PASSAGE_SIGNALS)), np.float32)])


def matches_of(telling: Telling, content_sizes: np.ndarray) -> Matches:
    """Returns those of the texts, without their photos."""
    signals, regions, *_ = unmatched(len(content_sizes))
    signals[:, :-1] = telling.signals(content_sizes)
    return Matches(signals, regions, telling.owners, telling.sizes, telling.said * telling.relevance, telling.columns)


def add_photos(matches: Matches, photos: Mapping[int, PhotoMatch]) -> None:
    """Fills in these rows."""
    for row, match in photos.items():
        matches.signals[row, -1] = match.likeness
        matches.regions[row, : len(match.regions)] = [region.cosine for region in match.regions]


class Source(NamedTuple):
    passage: str
    key: bytes  # of the review or description that it is from
    cosine: float


class PassageMatch(NamedTuple):
    passage: str
    kind: Kind
    side: float
    tells: float
    said: float  # with `relevance`, as in Telling
    relevance: float
    with_reviews: Source | None  # its best match among the other reviews' passages
    with_description: Source | None

    @property
    def counts(self) -> float:
        """The share of it that counts."""
        return self.said * self.relevance

    @property
    def read_as(self) -> str:
        """Its kind and its side, such as "finding, complaint"."""
        side = "" if abs(self.side) < LEAST_SIDE else ", praise" if self.side > 0 else ", complaint"
        return self.kind.name.lower() + side

    @property
    def best(self) -> tuple[str, Source] | None:
        """The closer of its two matches, and whose that is."""
        sources = {"review": self.with_reviews, "description": self.with_description}
        found = [(whose, source) for whose, source in sources.items() if source]
        return max(found, key=lambda one: one[1].cosine, default=None)


class Match(NamedTuple):
    """One review's, in full."""

    passages: Sequence[PassageMatch] = ()
    photos: PhotoMatch | None = None


@dataclass(frozen=True)
class Texts:
    """Those of some whole products: a product's description, its distinct reviews by key, and the next product's."""

    documents: pa.Array
    keys: pa.Array
    products: np.ndarray
    passages: Passages
    content_sizes: np.ndarray  # in bytes, of what the cheap checks left
    is_flagged: np.ndarray  # by the cheap checks
    is_critical: np.ndarray  # by its stars, which only make a flag harder to get

    @cached_property
    def matches(self) -> PassageMatches:
        return match_passages(self.passages, self.products, self.is_flagged)

    @cached_property
    def telling(self) -> Telling:
        return Telling.of(self.passages, self.matches)

    def matches_of(self, texts: np.ndarray) -> Matches:
        return matches_of(self.telling, self.content_sizes).take(texts)

    def rows_of(self, text: int) -> slice:
        """Returns the rows of a text's passages."""
        return slice(*np.searchsorted(self.passages.owners, [text, text + 1]))

    def flags(self) -> dict[int, Flag]:
        found = {}
        for text, flag in text_flags(self.passages, self.telling, self.is_critical).items():
            own, telling = self.passages.take(self.rows_of(text)), self.telling.take(self.rows_of(text))
            lost = 1 - telling.said * telling.relevance
            example = own.spans.texts(self.documents)[(lost * own.chances[:, BARS[flag].kind]).argmax()].as_py()
            share = np.average(lost, weights=own.sizes)
            evidence = f"{EVIDENCE[flag]}, and {share:.0%} of it tells nothing of the product: {quoted(example)}."
            found[text] = Flag(flag, evidence)
        return found

    def in_full(self, texts: np.ndarray) -> list[list[PassageMatch]]:
        """Returns the passages of each of these texts, in words."""
        passages, matches, telling = self.passages, self.matches, self.telling
        owners, rows = passages.rows_of(texts)

        def words_of(rows: np.ndarray) -> list[str]:
            return passages.spans.take(rows).texts(self.documents).to_pylist()

        def sources_of(column: int) -> list[Source | None]:
            others = matches.sources[rows, column]
            keys = self.keys.take(passages.owners[others]).to_pylist()
            found = map(Source, words_of(others), keys, matches.cosines[rows, column].tolist())
            return [
                None if other == NO_SOURCE else source for other, source in zip(others.tolist(), found, strict=True)
            ]

        kinds = map(Kind, passages.chances[rows].argmax(1).tolist())
        values = (one[rows].tolist() for one in (passages.sides, passages.tells, telling.said, telling.relevance))
        found: list[list[PassageMatch]] = [[] for _ in texts]
        for owner, *facts in zip(owners, words_of(rows), kinds, *values, sources_of(0), sources_of(1), strict=True):
            found[owner].append(PassageMatch(*facts))
        return found


class Pictured(NamedTuple):
    """A review with photos."""

    length: int
    photos: tuple[bytes, ...]  # their hashes


def chosen_among(reviews: Sequence[Pictured]) -> list[Pictured]:
    """Returns those of a product whose photos are matched: the longest, since they can reach its page."""
    return sorted(set(reviews), key=lambda review: (-review.length, review.photos))[:PICTURED_REVIEWS]


def match_pictured(
    reviews: Sequence[Pictured], of_product: Sequence[bytes], vectors: Mapping[bytes, np.ndarray]
) -> dict[Pictured, PhotoMatch]:
    """The reviews are those that `chosen_among` returned."""
    firsts = sorted({review.photos[0] for review in reviews})
    found = {}
    for review in reviews:
        others = [photo for photo in firsts if photo not in review.photos][:OTHER_PHOTOS]
        if match := match_photos(review.photos, of_product, others, vectors):
            found[review] = match
    return found
