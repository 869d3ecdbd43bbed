"""Smaller photos for a page. Each is encoded anew, so that no metadata, such as a location, goes with it."""

import io
from pathlib import Path

from PIL import Image

from model.photos.decoding import BadPhotoError, decode


def opened_photo(path: Path, pixels: int) -> Image.Image | None:
    """Returns the photo with sides of at most `pixels`, or None if it cannot be read."""
    try:
        photo = decode(path, pixels) if path.is_file() else None  # A pipe would be read for ever.
    except (BadPhotoError, OSError, ValueError):
        return None
    if photo:
        photo.thumbnail((pixels, pixels))
    return photo


def jpeg_of(photo: Image.Image) -> bytes:
    buffer = io.BytesIO()
    photo.save(buffer, "JPEG", quality=75, optimize=True)
    return buffer.getvalue()
