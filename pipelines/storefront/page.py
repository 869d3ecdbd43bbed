"""One product's page on the latest date, with what the moderator needs besides."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from model.display.control import CONTROL, CONTROL_REASON
from model.display.settings import PLACES
from pipelines.delivery.places import keep_places, require_pages
from pipelines.warehouse.history import PastRun, latest
from pipelines.warehouse.query import Rows, no_such_product, reading, rows_of
from pipelines.workspace.queries import sql


@dataclass(frozen=True)
class ProductPage:
    run: PastRun
    product: dict[str, Any]
    places: Rows  # all of them, as the export has them, with their flags
    topics: Rows
    highlights: Rows
    hidden: Rows

    @property
    def stars(self) -> float | None:
        ratings = [place["rating"] for place in self.places if place["rating"] is not None]
        return sum(ratings) / len(ratings) if ratings else None

    @property
    def flagged(self) -> Rows:
        return [place for place in self.places if place["flags"]]

    @property
    def is_control(self) -> bool:
        return any(place["arm"] == CONTROL for place in self.places[:1])


def read_page(path: Path, product_id: str, language: str | None) -> ProductPage:
    with reading(path) as warehouse:
        run = latest(warehouse)
        product = open_page(warehouse, run, product_id, language)
        parts = ("topics", "highlights", "hidden")
        topics, highlights, hidden = (rows_of(warehouse, f"storefront/{part}", product=product_id) for part in parts)
        places = rows_of(warehouse, "storefront/page")
    for place in places:
        place["display_reason"] = place["display_reason"] or _later_reason(place)
    return ProductPage(run, product, places, topics, highlights, hidden)


def open_page(
    warehouse: duckdb.DuckDBPyConnection, run: PastRun, product_id: str, language: str | None = None
) -> dict[str, Any]:
    """Keeps the product's whole page as the table `places`, and returns the product."""
    require_pages(warehouse)
    found = rows_of(warehouse, "storefront/product", product=product_id)
    if not found:
        raise no_such_product(warehouse, product_id)
    keep_places(warehouse, run.as_of, "all", language, products=[product_id])
    warehouse.execute(sql("storefront/flags"))
    return found[0]


def _later_reason(place: dict[str, Any]) -> str:
    """The warehouse gives reasons for the top only. Below it, reviews follow one by one."""
    if place["arm"] == CONTROL:
        return CONTROL_REASON
    if place["flags"]:
        return "flagged, so it comes after the others"
    return f"after the first {PLACES}, reviews follow mainly by score{' and votes' if place['votes'] else ''}"
