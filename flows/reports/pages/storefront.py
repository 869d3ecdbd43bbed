"""The pages of `premise page` and `premise versus`."""

from functools import partial
from pathlib import Path
from typing import Any

from flows.reports.pages.rendering import write_page
from flows.reports.pages.thumbnails import pictures_of
from model.display.settings import PLACES
from pipelines.storefront.page import ProductPage
from pipelines.storefront.versus import Versus
from pipelines.warehouse.history import PastRun
from pipelines.warehouse.query import Rows
from pipelines.workspace.workspace import Workspace

PHOTO_PIXELS = 320
PHOTOS_ON_A_CARD = 4
# The flagged and the hidden reviews that a page lists, of each.
MOST_FOR_THE_MODERATOR = 100


def write_product_page(path: Path, workspace: Workspace, page: ProductPage, top: int) -> None:
    values: dict[str, Any] = {"page": page, "top": top, "most_listed": MOST_FOR_THE_MODERATOR}
    write_page(path, "product.html", page.run.is_synthetic, **values, **_for_cards(workspace))


def write_versus(
    path: Path, workspace: Workspace, run: PastRun, versus: Versus, pairs: list[tuple[Rows, Rows]]
) -> None:
    values: dict[str, Any] = {"run": run, "versus": versus, "pairs": pairs, "theirs": versus.theirs}
    write_page(path, "versus.html", run.is_synthetic, **values, **_for_cards(workspace))


def _for_cards(workspace: Workspace) -> dict[str, Any]:
    pictures = partial(pictures_of, workspace, pixels=PHOTO_PIXELS, most=PHOTOS_ON_A_CARD)
    return {"pictures_of": pictures, "first_places": PLACES}
