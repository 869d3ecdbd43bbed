"""The regions that were matched in two photos, as numbered pairs of crops and as marks on the photos."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from flows.reports.pages.thumbnails import jpeg_url
from pipelines.photos.small import opened_photo

PHOTO_PIXELS = 640
MARKED_PIXELS = 480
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
    own_region: Region
    other_region: Region


class Marked(NamedTuple):
    url: str
    boxes: dict[int, list[float]]  # by the number of their pair


def paired_crops(matches: Iterable[tuple[Region, Region]]) -> list[Crops]:
    """Takes the first few matches that show something, and that show different parts of the review's photos."""
    opened = cache(lambda path: opened_photo(Path(path), PHOTO_PIXELS))
    pairs: list[Crops] = []
    for own, other in matches:
        own, other = _widened(own), _widened(other)
        photos = opened(own.path), opened(other.path)
        is_shown = any(_overlap(own, earlier.own_region) > MOST_OVERLAP for earlier in pairs)
        if photos[0] is None or photos[1] is None or is_shown:
            continue
        crops = _crop(photos[0], own.box), _crop(photos[1], other.box)
        if np.asarray(crops[0].convert("L")).std() >= LEAST_DETAIL:
            pairs.append(Crops(jpeg_url(crops[0]), jpeg_url(crops[1]), own, other))
        if len(pairs) == PAIRS_SHOWN:
            break
    return pairs


def marked_photos(regions: Sequence[Region], also: Sequence[str] = ()) -> list[Marked]:
    """Returns the photos at the paths in `also` and those that the regions lie in. Regions count from 1."""
    marked = []
    for path in dict.fromkeys([*also, *(region.path for region in regions)]):
        if photo := opened_photo(Path(path), MARKED_PIXELS):
            boxes = {number: one.box.tolist() for number, one in enumerate(regions, 1) if one.path == path}
            marked.append(Marked(jpeg_url(photo), boxes))
    return marked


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
