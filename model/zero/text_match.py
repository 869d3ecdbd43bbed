"""Matches a review's passages with its product's, by the mean of each passage's best K cosines (PREMISE's top-K)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from model.junk.flags import ADVERT, DELIVERY_ONLY, OFF_TOPIC, Flag, quoted
from model.zero import prototypes
from model.zero.passages import passages_in, spread
from model.zero.reference import Product, Review, Source

# How many of a review's passages are read at first, and how many if one of those is weak.
FIRST_READING = 6
SECOND_READING = 16
TOP_K = 3
# A passage's relevance rises from 0 to 1 between these two matches.
UNRELATED, RELATED = 0.15, 0.35
# With fewer passages to match with, a weak match proves nothing.
ENOUGH_SOURCES = 12
# A passage is an advert or about delivery if it is this near a prototype, and nearer than to anything else.
LEAST_LIKENESS = 0.3
# A shorter review is never flagged. It may say little, but it takes no room from the others.
LEAST_FLAGGED_CHARACTERS = 150
MOST_FLAGGED_SHARE = 0.35
LEAST_SHARE = 0.15
DOUBTFUL_RELEVANCE = 0.25


@dataclass(frozen=True)
class Space:
    """The encoder's vectors, less what any two texts have in common, with the prototypes among them."""

    centre: np.ndarray
    adverts: np.ndarray
    delivery: np.ndarray
    review_talk: np.ndarray

    @classmethod
    def of(cls, vectors: Mapping[str, np.ndarray]) -> Self:
        """`vectors` holds those of the prototypes."""
        centre = np.array([vectors[sentence] for sentence in prototypes.OTHER_SUBJECTS], np.float32).mean(0)
        kinds = prototypes.ADVERTS, prototypes.DELIVERY, prototypes.REVIEW_TALK
        return cls(centre, *(_centred([vectors[sentence] for sentence in kind], centre) for kind in kinds))

    def placed(self, vectors: list[np.ndarray]) -> np.ndarray:
        return _centred(vectors, self.centre)


class PassageMatch(NamedTuple):
    passage: str
    relevance: float  # from 0 to 1
    source: Source | None  # the passage that it matches best
    cosine: float


class TextMatch(NamedTuple):
    passages: list[PassageMatch]
    share: float  # of the passages read that is on the subject
    agreement: float  # the mean match with other reviews. NaN without any
    coverage: float  # the mean of each described point's best match. NaN without a description
    with_reviews: PassageMatch | None  # the closest match with another review
    with_description: PassageMatch | None
    flag: Flag | None
    deserves_second_reading: bool

    @property
    def log_share(self) -> float:
        return float(np.log(max(self.share, LEAST_SHARE)))


class Likenesses(NamedTuple):
    """How near each of a review's passages is to the product's passages, and to the nearest prototype of each kind."""

    sources: np.ndarray  # [passages, sources]
    advert: np.ndarray
    delivery: np.ndarray
    review_talk: np.ndarray
    is_about_delivery: np.ndarray  # of each source


def passages_read(review: Review, most: int) -> list[str]:
    return spread(passages_in(review.content), most)


def match_text(
    review: Review, product: Product, most_passages: int, vectors: Mapping[str, np.ndarray], space: Space
) -> TextMatch | None:
    """Returns None if the review has no content, or if a vector is lacking."""
    read = passages_read(review, most_passages)
    sources = product.sources_for(review)
    texts = [*read, *(source.passage for source in sources)]
    if not read or any(text not in vectors for text in texts):
        return None
    own, theirs = np.split(space.placed([vectors[text] for text in texts]), [len(read)])
    likenesses = likenesses_of(own, theirs, space)
    cosines = likenesses.sources
    relevance, kinds = judged(likenesses)

    lengths = np.array([len(passage) for passage in read])
    share = float(np.average(relevance, weights=lengths))
    is_described = np.array([source.is_description for source in sources], bool)
    agreement = top_k(cosines[:, ~is_described]).mean() if not is_described.all() else np.nan
    coverage = cosines[:, is_described].max(0).mean() if is_described.any() else np.nan
    passages = [
        PassageMatch(passage, float(value), sources[row.argmax()] if sources else None, float(row.max(initial=0)))
        for passage, value, row in zip(read, relevance, cosines, strict=True)
    ]

    def closest(among: np.ndarray) -> PassageMatch | None:
        if not among.any():
            return None
        row, column = np.unravel_index(np.where(among, cosines, -1).argmax(), cosines.shape)
        return passages[row]._replace(source=sources[column], cosine=float(cosines[row, column]))

    flag = None
    if share <= MOST_FLAGGED_SHARE and len(review.content) >= LEAST_FLAGGED_CHARACTERS:
        flag = _flag(passages, kinds, share)
    has_more = len(read) < len(passages_read(review, SECOND_READING))
    is_doubtful = has_more and relevance.min() < DOUBTFUL_RELEVANCE
    best = closest(~is_described), closest(is_described)
    return TextMatch(passages, share, float(agreement), float(coverage), *best, flag, bool(is_doubtful))


def likenesses_of(own: np.ndarray, theirs: np.ndarray, space: Space) -> Likenesses:
    def nearest(vectors: np.ndarray, kind: np.ndarray) -> np.ndarray:
        return (vectors @ kind.T).max(1)

    is_about_delivery = nearest(theirs, space.delivery) > np.maximum(nearest(theirs, space.review_talk), LEAST_LIKENESS)
    kinds = space.adverts, space.delivery, space.review_talk
    advert, delivery, review_talk = (nearest(own, kind) for kind in kinds)
    return Likenesses(own @ theirs.T, advert, delivery, review_talk, is_about_delivery)


def judged(likenesses: Likenesses) -> tuple[np.ndarray, np.ndarray]:
    """Returns each passage's relevance, and the flag that it speaks for if it is not relevant."""
    # Other reviews' talk of delivery must not vouch for more of the same.
    support = top_k(likenesses.sources[:, ~likenesses.is_about_delivery])
    on_subject = np.maximum(support, likenesses.review_talk)
    relevance = np.interp(on_subject, [UNRELATED, RELATED], [0, 1])
    certainty = min(1, likenesses.sources.shape[1] / ENOUGH_SOURCES)
    relevance = 1 - certainty * (1 - relevance)

    least = np.maximum(on_subject, LEAST_LIKENESS)
    is_advert = likenesses.advert > np.maximum(least, likenesses.delivery)
    is_delivery = ~is_advert & (likenesses.delivery > least)
    kinds = np.select([is_advert, is_delivery], [ADVERT, DELIVERY_ONLY], OFF_TOPIC)
    return np.where(is_advert | is_delivery, 0, relevance), kinds


def top_k(cosines: np.ndarray) -> np.ndarray:
    """Returns the mean of each row's TOP_K highest values, or 0 for a row without any."""
    return np.sort(cosines, axis=1)[:, -TOP_K:].mean(1) if cosines.shape[1] else np.zeros(len(cosines))


def _flag(passages: list[PassageMatch], kinds: np.ndarray, share: float) -> Flag:
    """An advert or a tale of delivery has passages that match nothing too, so a third of them decides the kind."""
    kind = next((kind for kind in (ADVERT, DELIVERY_ONLY) if np.mean(kinds == kind) >= 1 / 3), OFF_TOPIC)
    of_kind = [passage for passage, own in zip(passages, kinds, strict=True) if own == kind] or passages
    example = quoted(min(of_kind, key=lambda passage: passage.relevance).passage)
    finding = {
        ADVERT: "It reads like an advert",
        DELIVERY_ONLY: "It is about the delivery",
        OFF_TOPIC: "It matches neither the description nor other reviews",
    }
    return Flag(kind, f"{finding[kind]}, and only {share:.0%} of it is about the product: {example}.")


def _centred(vectors: list[np.ndarray], centre: np.ndarray) -> np.ndarray:
    moved = np.array(vectors, np.float32) - centre
    return moved / np.linalg.norm(moved, axis=1, keepdims=True)
