"""One product's page on the latest date, as it is delivered, with what the moderator needs besides."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from model.display.control import CONTROL, CONTROL_REASON
from model.display.settings import PLACES
from model.junk.flags import PERSONAL_DATA
from pipelines.delivery.notice import notice_of
from pipelines.delivery.pages import Page, Review, keep_pages, read_pages
from pipelines.delivery.places import keep_places, places_of
from pipelines.delivery.words import Words
from pipelines.warehouse.history import PastRun, latest
from pipelines.warehouse.query import Rows, no_such_product, reading, rows_of
from pipelines.workspace.queries import sql


@dataclass(frozen=True)
class ProductPage:
    run: PastRun
    product: dict[str, Any]
    delivered: Page | None  # None if no review can be shown
    notice: list[str]
    flagged: Rows
    hidden: Rows


def read_page(path: Path, product_id: str, language: str | None, is_balanced: bool, words: Words) -> ProductPage:
    with reading(path) as warehouse:
        run = latest(warehouse)
        product = open_page(warehouse, run, product_id, language)
        flagged = [place for place in rows_of(warehouse, "storefront/page") if place["flags"]]
        hidden = rows_of(warehouse, "storefront/hidden", product=product_id)
        notice = notice_of(warehouse, run.as_of, is_balanced, language, words)
        keep_pages(warehouse, run.as_of, "all", language, products=[product_id])
        return ProductPage(run, product, next(read_pages(warehouse, [product_id]), None), notice, flagged, hidden)


def open_page(
    warehouse: duckdb.DuckDBPyConnection, run: PastRun, product_id: str, language: str | None = None
) -> dict[str, Any]:
    """Keeps the product's whole page as the table `places`, and returns the product."""
    found = rows_of(warehouse, "storefront/product", product=product_id)
    if not found:
        raise no_such_product(warehouse, product_id)
    keep_places(warehouse, places_of(warehouse, run.as_of, "all", language, [product_id]))
    warehouse.execute(sql("storefront/flags"))
    return found[0]


def reason_of(page: Page, review: Review) -> str:
    """The warehouse gives reasons for the top only. Below it, reviews follow one by one."""
    if review["display_reason"]:
        return str(review["display_reason"])
    if page.head["arm"] == CONTROL:
        return CONTROL_REASON
    if set(review["flags"]) - {PERSONAL_DATA}:
        return "flagged, so it comes after the others"
    return f"after the first {PLACES}, reviews follow mainly by score{' and votes' if review['votes'] else ''}"
