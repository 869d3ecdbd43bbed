"""A product's gallery: the photos of its first reviews, without near-copies."""

from pathlib import Path
from typing import Protocol

import numpy as np
from PIL import Image

from pipelines.delivery.pages import Review
from pipelines.photos.small import opened_photo

GALLERY = 12
OF_ONE_REVIEW = 2
# So that a thousand copies of one photo are not all decoded.
MOST_TRIED = 5 * GALLERY
SKETCH_PIXELS = 12
CROPPED = 0.06
NEAR_COPY = 0.9


class Photos(Protocol):
    def delivered(self, address: str) -> str | None:
        """Returns the address under which a page shows the photo, or None if it cannot."""

    def file_of(self, address: str) -> Path:
        """Returns where the photo lies, if it is on this machine."""


def gallery_of(reviews: list[Review], photos: Photos) -> list[dict[str, str]]:
    """Every review's first photo comes before any second one. A URL that was not downloaded is only like itself."""
    sound = [review for review in reviews if review["photos"] and not review["flags"]]
    offered = [(one, one["photos"][n]) for n in range(OF_ONE_REVIEW) for one in sound if n < len(one["photos"])]
    gallery: dict[str, dict[str, str]] = {}
    sketches: list[np.ndarray] = []
    for review, address in offered[:MOST_TRIED]:
        sketch = _sketch(photos.file_of(address))
        is_copy = sketch is not None and any(_likeness(sketch, other) > NEAR_COPY for other in sketches)
        if not is_copy and (photo := photos.delivered(address)):
            gallery.setdefault(
                photo, {"photo": photo} | {key: review[key] for key in ("review_product_id", "review_id")}
            )
            sketches += [] if sketch is None else [sketch]
        if len(gallery) == GALLERY:
            break
    return list(gallery.values())


def _sketch(path: Path) -> np.ndarray | None:
    """Returns the colours of the photo and of its middle, on a coarse grid and without brightness or contrast."""
    photo = opened_photo(path, 8 * SKETCH_PIXELS)
    if photo is None:
        return None
    width, height = photo.size
    boxes = [(cut * width, cut * height, (1 - cut) * width, (1 - cut) * height) for cut in (0, CROPPED)]
    cells = np.array([photo.resize((SKETCH_PIXELS,) * 2, Image.Resampling.BILINEAR, box) for box in boxes], float)
    cells -= cells.mean((1, 2, 3), keepdims=True)
    return cells / np.sqrt((cells**2).sum((1, 2, 3), keepdims=True)).clip(1)


def _likeness(one: np.ndarray, other: np.ndarray) -> float:
    """Returns the greatest correlation of two sketches, [views, rows, columns, colours], also if one is mirrored."""
    return float(np.tensordot(np.concatenate([one, one[:, :, ::-1]]), other, ((1, 2, 3), (1, 2, 3))).max())
