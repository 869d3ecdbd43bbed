"""One product's page on the latest date, with what the moderator needs besides."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from model.display.control import CONTROL, CONTROL_REASON
from model.display.settings import PLACES
from model.junk.flags import JUNK, PERSONAL_DATA
from pipelines.delivery.places import keep_places, keep_topics, places_of
from pipelines.warehouse.history import PastRun, latest
from pipelines.warehouse.query import Rows, no_such_product, reading, rows_of
from pipelines.workspace.queries import sql


@dataclass(frozen=True)
class ProductPage:
    run: PastRun
    product: dict[str, Any]
    places: Rows  # all of them, with their flags
    shown: Rows  # those that the export has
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
        keep_topics(warehouse, language, product_id)
        parts = ("topics", "highlights", "hidden")
        topics, highlights, hidden = (rows_of(warehouse, f"storefront/{part}", product=product_id) for part in parts)
        places = rows_of(warehouse, "storefront/page")
        exported = places_of(warehouse, run.as_of, "all", language, [product_id], JUNK)
        ranks = {key[:2]: key[2] for key in exported.select("review_product_id, review_id, display_rank").fetchall()}
    shown = []
    for place in places:
        place["display_reason"] = place["display_reason"] or _later_reason(place)
        if rank := ranks.get((place["review_product_id"], place["review_id"])):
            shown.append(place | {"display_rank": rank})
    return ProductPage(run, product, places, shown, topics, highlights, hidden)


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


def _later_reason(place: dict[str, Any]) -> str:
    """The warehouse gives reasons for the top only. Below it, reviews follow one by one."""
    if place["arm"] == CONTROL:
        return CONTROL_REASON
    if any(one["flag"] != PERSONAL_DATA for one in place["flags"] or []):
        return "flagged, so it comes after the others"
    return f"after the first {PLACES}, reviews follow mainly by score{' and votes' if place['votes'] else ''}"
