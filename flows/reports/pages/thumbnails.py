"""Photos for a page that loads nothing."""

from PIL import Image

from flows.reports.pages.rendering import data_url
from pipelines.photos.cache import file_of
from pipelines.photos.small import jpeg_of, opened_photo
from pipelines.workspace.workspace import Workspace


def jpeg_url(photo: Image.Image) -> str:
    return data_url(jpeg_of(photo), "image/jpeg")


def thumbnail(workspace: Workspace, address: str, pixels: int) -> str | None:
    """Returns None for a URL that no night has downloaded, since a page requests nothing."""
    photo = opened_photo(file_of(workspace.downloads, address), pixels)
    return jpeg_url(photo) if photo else None


def pictures_of(workspace: Workspace, addresses: list[str], pixels: int, most: int) -> list[str]:
    """Returns those of a card's first photos that can be shown."""
    return list(filter(None, (thumbnail(workspace, address, pixels) for address in addresses[:most])))
