"""Matches the regions of a review's photos with those of its product's photos, by the mean of the K best cosines."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from model.junk.flags import UNRELATED_PHOTO, Flag

TOP_K = 16
# The share of the whole photos' cosine in a likeness. The regions' best matches make up the rest.
WHOLE_SHARE = 0.25
# The share of other reviews' photos that must be alike. One or two may be a chance, or more of the same junk.
BEST_SHARE = 0.25
LEAST_BEST_PHOTOS = 2
# Parcels, close-ups of defects and the product in use look little like each other, so the bar is low: on the garments
# that it was chosen on, the lowest of customers' photos has about 0.33.
UNRELATED = 0.25
# An unrelated photo also stays below this share of the likeness that is usual among the other reviews' photos.
# Where those show all sorts of things, as a camera's do, being unlike them says nothing.
SHARE_OF_USUAL = 0.5
# With fewer photos of other reviews, all may by chance be of one sort.
ENOUGH_PHOTOS = 10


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


def match_photos(
    photos: Sequence[bytes],
    of_product: Sequence[bytes],
    of_reviews: Sequence[bytes],
    vectors: Mapping[bytes, np.ndarray],
) -> PhotoMatch | None:
    """Matches a review's photos with the product's own, or for want of those with other reviews'.

    `vectors` holds [1 + cells, size] for each photo, and a photo that it lacks is ignored.
    Returns None if there is nothing to match, or to match with.
    """
    photos, of_product, of_reviews = (
        [photo for photo in group if photo in vectors] for group in (photos, of_product, of_reviews)
    )
    others = of_product or of_reviews
    if not photos or not others:
        return None
    likenesses = _likenesses(photos, others, vectors)
    count = 1 if of_product else max(LEAST_BEST_PHOTOS, round(BEST_SHARE * len(of_reviews)))
    scored = np.sort(likenesses, axis=1)[:, -count:].mean(1)
    best = scored.argmax()
    regions = _regions(photos[best], others[likenesses[best].argmax()], vectors)

    closest = likenesses.max() if of_product else _among(likenesses).max()
    flag = _unrelated(photos, of_reviews, vectors) if closest < UNRELATED else None
    return PhotoMatch(float(scored[best]), bool(of_product), regions, flag)


def _unrelated(photos: list[bytes], of_reviews: list[bytes], vectors: Mapping[bytes, np.ndarray]) -> Flag | None:
    """Returns a flag if other reviews' photos are like each other, and all of `photos` are unlike them."""
    if len(of_reviews) < ENOUGH_PHOTOS:
        return None
    closest = _among(_likenesses(photos, of_reviews, vectors)).max()
    if closest >= UNRELATED:
        return None
    pairs = _likenesses(of_reviews, of_reviews, vectors)
    without_itself = pairs[~np.eye(len(pairs), dtype=bool)].reshape(len(pairs), -1)
    usual = np.median(_among(without_itself))
    if closest >= SHARE_OF_USUAL * usual:
        return None
    finding = f"Its photos are unlike those of {len(of_reviews)} other reviews."
    return Flag(UNRELATED_PHOTO, f"{finding} They match at {closest:.2f}, where {usual:.2f} is usual.")


def _among(likenesses: np.ndarray) -> np.ndarray:
    """Returns the likeness that each photo reaches with BEST_SHARE of the others.

    Unlike a mean of the best, it is not raised by a few more photos of the same junk.
    """
    return np.quantile(likenesses, 1 - BEST_SHARE, axis=1)


def _likenesses(photos: list[bytes], others: list[bytes], vectors: Mapping[bytes, np.ndarray]) -> np.ndarray:
    """Returns [photos, others]: a blend of the whole photos' cosine and the TOP_K best matches of their regions."""
    own, theirs = (np.stack([vectors[photo] for photo in group], dtype=np.float32) for group in (photos, others))
    size = own.shape[2]
    cosines = (theirs.reshape(-1, size) @ own.reshape(-1, size).T).reshape(*theirs.shape[:2], *own.shape[:2])
    regions = np.sort(cosines[:, 1:, :, 1:].max(1), axis=2)[:, :, -TOP_K:].mean(2)
    return (WHOLE_SHARE * cosines[:, 0, :, 0] + (1 - WHOLE_SHARE) * regions).T


def _regions(photo: bytes, other: bytes, vectors: Mapping[bytes, np.ndarray]) -> list[RegionMatch]:
    cosines = vectors[photo][1:].astype(np.float32) @ vectors[other][1:].astype(np.float32).T
    cells = np.argsort(-cosines.max(1), kind="stable")[:TOP_K].tolist()
    return [RegionMatch(photo, cell, other, int(cosines[cell].argmax()), float(cosines[cell].max())) for cell in cells]
