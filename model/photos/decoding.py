"""Decodes any ordinary photo to an upright RGB image."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps

# Paths come from strangers, and some of Pillow's other formats start outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
MAX_PIXELS = 80_000_000


class BadPhotoError(Exception):
    """A photo cannot be used. The message is stored as its status."""


def decode(source: Path | BinaryIO, least_pixels: int | None = None) -> Image.Image:
    """With `least_pixels`, a JPEG is decoded at a smaller size that has as many on each side, which is much faster."""
    with _opened(source) as stored:
        if least_pixels:
            stored.draft(None, (least_pixels, least_pixels))
        photo = ImageOps.exif_transpose(stored)
        if photo.mode.startswith("I;16"):
            photo = Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
        if not photo.has_transparency_data:
            photo.info.clear()  # Pillow would write its comment into a copy.
            return photo if photo.mode == "RGB" else photo.convert("RGB")
        # Shops show transparent product shots on white.
        white = Image.new("RGBA", photo.size, "white")
        return Image.alpha_composite(white, photo.convert("RGBA")).convert("RGB")


def problem_in_header(path: Path) -> str | None:
    """Returns the status of a file that does not begin like a usable photo. It decodes nothing."""
    try:
        with _opened(path):
            return None
    except BadPhotoError as error:
        return str(error)


@contextmanager
def _opened(source: Path | BinaryIO) -> Iterator[Image.Image]:
    try:
        with Image.open(source, formats=FORMATS) as stored:
            if stored.width * stored.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield stored
    except Image.DecompressionBombError as error:
        raise BadPhotoError("too large") from error
    except Image.UnidentifiedImageError as error:
        raise BadPhotoError("not an image") from error
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise BadPhotoError("missing" if isinstance(error, FileNotFoundError) else "unreadable") from error
    except Exception as error:  # Pillow's decoders raise many kinds, and a bad photo must cost only itself.
        raise BadPhotoError("damaged") from error
