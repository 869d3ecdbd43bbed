"""Matches the regions of a review's photos with those of its product's photos, by the mean of the K best cosines."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from model.junk.flags import UNRELATED_PHOTO, Flag
from model.zero.reference import Product, Review

TOP_K = 16
# The share of the whole photos' cosine in a likeness. The regions' best matches make up the rest.
WHOLE_SHARE = 0.25
# The share of other reviews' photos that must be alike. One or two may be a chance, or more of the same junk.
BEST_SHARE = 0.25
LEAST_BEST_PHOTOS = 2
# A photo is unrelated if it matches less than this. A close-up of a defect looks little like a catalogue photo, so
# there must also be enough photos of other reviews to compare it with.
UNRELATED = 0.44
ENOUGH_PHOTOS = 6


class RegionMatch(NamedTuple):
    photo: bytes  # the review's
    cell: int  # of the grid
    other_photo: bytes
    other_cell: int
    cosine: float


class PhotoMatch(NamedTuple):
    likeness: float  # of the review's best photo
    is_with_product: bool  # It was matched with the product's own photos, and not with other reviews'.
    regions: list[RegionMatch]  # of that photo, the closest first
    flag: Flag | None


def match_photos(review: Review, product: Product, vectors: Mapping[bytes, np.ndarray]) -> PhotoMatch | None:
    """`vectors` holds [1 + cells, size] for each photo. Returns None if there is nothing to match, or to match with."""
    own = [photo for photo in review.photos if photo in vectors]
    of_product = [photo for photo in product.photos if photo in vectors]
    of_reviews = [photo for photo in product.photos_beside(review) if photo in vectors]
    others = [*of_product, *of_reviews]
    if not own or not others:
        return None
    vectors = {photo: vectors[photo].astype(np.float32) for photo in (*own, *others)}
    likenesses = np.array([[likeness_of(vectors[photo], vectors[other]) for other in others] for photo in own])
    with_product, with_reviews = np.split(likenesses, [len(of_product)], axis=1)
    # Each photo's match with other reviews' photos: the mean of the best few.
    count = max(LEAST_BEST_PHOTOS, round(BEST_SHARE * len(of_reviews)))
    among_reviews = np.sort(with_reviews, axis=1)[:, -count:].mean(1) if of_reviews else np.zeros(len(own))
    scored = with_product.max(1) if of_product else among_reviews

    best = scored.argmax()
    other = others[(with_product if of_product else with_reviews)[best].argmax()]
    closest = max(with_product.max(initial=0), among_reviews.max())
    flag = None
    if closest < UNRELATED and len(of_reviews) >= ENOUGH_PHOTOS:
        evidence = f"Its photos are unlike {len(others)} other photos of the product. They match at {closest:.2f}."
        flag = Flag(UNRELATED_PHOTO, evidence)
    return PhotoMatch(float(scored[best]), bool(of_product), _regions(own[best], other, vectors), flag)


def likeness_of(photo: np.ndarray, other: np.ndarray) -> float:
    """Blends two scales: the cosine of the whole photos, and the TOP_K best matches of their regions."""
    regions = np.sort((photo[1:] @ other[1:].T).max(1))[-TOP_K:]
    return float(WHOLE_SHARE * (photo[0] @ other[0]) + (1 - WHOLE_SHARE) * regions.mean())


def _regions(photo: bytes, other: bytes, vectors: Mapping[bytes, np.ndarray]) -> list[RegionMatch]:
    cosines = vectors[photo][1:] @ vectors[other][1:].T
    cells = np.argsort(-cosines.max(1), kind="stable")[:TOP_K].tolist()
    return [RegionMatch(photo, cell, other, int(cosines[cell].argmax()), float(cosines[cell].max())) for cell in cells]
