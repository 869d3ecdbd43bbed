"""The regions that were matched in two photos, as pairs of crops."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from flows.reports.pages.thumbnails import jpeg_url, opened_photo

PHOTO_PIXELS = 640
CROP_PIXELS = 160
PAIRS_SHOWN = 3
# A crop is at least this share of the photo's sides. A smaller one cannot be recognised.
LEAST_SIDE = 0.3
# Two plain backgrounds match very well and show nothing. This is the least spread of a crop's grey values.
LEAST_DETAIL = 8
MOST_OVERLAP = 0.3


class Region(NamedTuple):
    path: str
    box: np.ndarray  # left, top, right, bottom, as shares of the photo


class Crops(NamedTuple):
    own: str  # data URLs
    other: str
    cosine: float


def paired_crops(matches: Iterable[tuple[Region, Region, float]]) -> list[Crops]:
    """Takes the first few matches that show something, and that show different parts of the review's photos."""
    opened = cache(lambda path: opened_photo(Path(path), PHOTO_PIXELS))
    pairs: list[Crops] = []
    taken: list[Region] = []
    for own, other, cosine in matches:
        own, other = _widened(own), _widened(other)
        photos = opened(own.path), opened(other.path)
        if photos[0] is None or photos[1] is None or any(_overlap(own, earlier) > MOST_OVERLAP for earlier in taken):
            continue
        crops = _crop(photos[0], own.box), _crop(photos[1], other.box)
        if np.asarray(crops[0].convert("L")).std() >= LEAST_DETAIL:
            taken.append(own)
            pairs.append(Crops(jpeg_url(crops[0]), jpeg_url(crops[1]), cosine))
        if len(pairs) == PAIRS_SHOWN:
            break
    return pairs


def _widened(region: Region) -> Region:
    box = np.nan_to_num(region.box).clip(0, 1)
    sides = np.maximum(box[2:] - box[:2], LEAST_SIDE)
    corner = ((box[:2] + box[2:] - sides) / 2).clip(0, 1 - sides)
    return Region(region.path, np.concatenate([corner, corner + sides]))


def _overlap(one: Region, other: Region) -> float:
    """Returns the share of the first region that the other covers."""
    shared = (np.minimum(one.box[2:], other.box[2:]) - np.maximum(one.box[:2], other.box[:2])).clip(0)
    return float(shared.prod() / (one.box[2:] - one.box[:2]).prod()) if one.path == other.path else 0


def _crop(photo: Image.Image, box: np.ndarray) -> Image.Image:
    left, top, right, bottom = (box * (photo.size * 2)).tolist()
    crop = photo.crop((int(left), int(top), int(np.ceil(right)), int(np.ceil(bottom))))
    crop.thumbnail((CROP_PIXELS, CROP_PIXELS))
    return crop
