"""The pages of `premise page` and `premise versus`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from markupsafe import Markup

from flows.reports.pages.rendering import write_page
from flows.reports.pages.thumbnails import pictures_of, thumbnail
from pipelines.delivery.document import document_of
from pipelines.delivery.fragment import Look
from pipelines.delivery.words import Words
from pipelines.photos.cache import file_of
from pipelines.storefront.page import ProductPage, reason_of
from pipelines.storefront.versus import Versus
from pipelines.warehouse.history import PastRun
from pipelines.warehouse.query import Rows
from pipelines.workspace.workspace import Workspace

PHOTO_PIXELS = 320
PHOTOS_ON_A_CARD = 4
# The flagged and the hidden reviews that a page lists, of each.
MOST_FOR_THE_MODERATOR = 100
WHY = Markup('<p class="why" lang="en"><b>Why review {} is here:</b> {}</p>')


@dataclass(frozen=True)
class EmbeddedPhotos:
    """The page loads nothing, so each photo is in it."""

    workspace: Workspace

    def file_of(self, address: str) -> Path:
        return file_of(self.workspace.downloads, address)

    def delivered(self, address: str) -> str | None:
        return thumbnail(self.workspace, address, PHOTO_PIXELS)


def write_product_page(path: Path, workspace: Workspace, page: ProductPage, top: int, words: Words) -> None:
    """It holds the fragment that a folder gets, with a reason under each review."""
    fragment = None
    if delivered := page.delivered:
        look = Look(words, "", "#notice", lambda photo: (photo, None))
        document = document_of(delivered, top, EmbeddedPhotos(workspace), look.author)
        fragment = look.fragment(document, remark=lambda one: WHY.format(one["review_id"], reason_of(delivered, one)))
    values: dict[str, Any] = {"page": page, "fragment": fragment, "most_listed": MOST_FOR_THE_MODERATOR}
    write_page(path, "product.html", page.run.is_synthetic, words=words, **values, **_for_cards(workspace))


def write_versus(
    path: Path, workspace: Workspace, run: PastRun, versus: Versus, pairs: list[tuple[Rows, Rows]]
) -> None:
    values: dict[str, Any] = {"run": run, "versus": versus, "pairs": pairs, "theirs": versus.theirs}
    write_page(path, "versus.html", run.is_synthetic, **values, **_for_cards(workspace))


def _for_cards(workspace: Workspace) -> dict[str, Any]:
    pictures = partial(pictures_of, workspace, pixels=PHOTO_PIXELS, most=PHOTOS_ON_A_CARD)
    return {"pictures_of": pictures}
