"""Altered copies of real photos, for benchmarks that need more photos, or larger ones, than there are."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

# The longer side of a photo as a review site serves it, and as a phone takes it.
WEB_PIXELS, PHONE_PIXELS = 800, 4032
GRAIN_PIXELS = 256


def write_copy(original: Path, copy: Path, pixels: int, seed: int) -> Path:
    """Crops, mirrors and enlarges the photo, and adds grain, so that its file is as costly to decode as a camera's."""
    random = np.random.default_rng(seed)
    with Image.open(original) as stored:
        photo = stored.convert("RGB")
    left, top, right, bottom = random.uniform(0, 0.1, 4) * (photo.size * 2)
    width, height = (round(side * pixels / max(photo.size)) for side in photo.size)
    photo = ImageOps.mirror(photo) if random.random() < 0.5 else photo
    photo = photo.resize(
        (width, height), Image.Resampling.BILINEAR, (left, top, photo.width - right, photo.height - bottom)
    )
    tile = random.integers(-8, 9, (GRAIN_PIXELS, GRAIN_PIXELS, 1), np.int16)
    grain = np.tile(tile, (1 + height // GRAIN_PIXELS, 1 + width // GRAIN_PIXELS, 3))[:height, :width]
    copy.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((np.asarray(photo) + grain).clip(0, 255).astype(np.uint8)).save(copy, quality=85)
    return copy
