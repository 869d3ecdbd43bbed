"""Photos for a page that loads nothing. Each is encoded anew, so that no EXIF, such as a location, reaches the page."""

import io
import re
from pathlib import Path

from PIL import Image

from flows.reports.pages.rendering import data_url
from model.photos.decoding import BadPhotoError, decode
from pipelines.photos.cache import cached_path
from pipelines.sources.values.photo_lists import URL
from pipelines.workspace.workspace import Workspace


def opened_photo(path: Path, pixels: int) -> Image.Image | None:
    """Returns the photo with sides of at most `pixels`, or None if it cannot be read."""
    try:
        photo = decode(path, pixels) if path.is_file() else None  # A pipe would be read for ever.
    except (BadPhotoError, OSError, ValueError):
        return None
    if photo:
        photo.thumbnail((pixels, pixels))
    return photo


def jpeg_url(photo: Image.Image) -> str:
    buffer = io.BytesIO()
    photo.save(buffer, "JPEG", quality=75, optimize=True)
    return data_url(buffer.getvalue(), "image/jpeg")


def thumbnail(workspace: Workspace, address: str, pixels: int) -> str | None:
    """Returns None for a URL that no night has downloaded, since a page requests nothing."""
    path = cached_path(workspace.downloads, address) if re.match(URL, address) else Path(address)
    photo = opened_photo(path, pixels)
    return jpeg_url(photo) if photo else None


def pictures_of(workspace: Workspace, addresses: list[str], pixels: int, most: int) -> list[str]:
    """Returns those of a card's first photos that can be shown."""
    return list(filter(None, (thumbnail(workspace, address, pixels) for address in addresses[:most])))
