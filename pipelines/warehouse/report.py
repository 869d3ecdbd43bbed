"""Reads what the report shows, from the warehouse alone."""

from dataclasses import dataclass

import duckdb

from model.labels import SPLITS
from pipelines.warehouse.history import PastRun, history, latest
from pipelines.warehouse.morning import Morning, read_morning
from pipelines.warehouse.query import Rows, rows_of
from pipelines.workspace.queries import sql

MOST_REVIEWS = 30_000
MOST_PRODUCTS = 50_000
CHARACTERS = 20_000
BEGINNING = 400
# For what the texts have beyond their beginnings. Without this bound, a few products' long reviews would fill the page.
REST_BYTES = 3_500_000
DISLIKES = 8
PRODUCTS_OF_A_DISLIKE = 3


@dataclass(frozen=True)
class Report:
    run: PastRun
    runs: list[PastRun]  # the latest date first
    morning: Morning
    dislikes: Rows
    has_topics: bool
    split: str | None  # the furthest from training that has judged products
    figures: Rows
    trend: Rows
    health: Rows
    worst: Rows
    trained_on: int  # products that votes can judge, and that the ranker has learned from
    reviews: Rows  # by priority, since the page may not have room for all
    products: Rows
    product_count: int


def read_report(warehouse: duckdb.DuckDBPyConnection) -> Report:
    run = latest(warehouse)
    metrics = rows_of(warehouse, "report/figures", run_id=run.run_id)
    worst = rows_of(warehouse, "report/worst", run_id=run.run_id)
    (counts,) = rows_of(warehouse, "report/counts", run_id=run.run_id)
    split = max((row["split"] for row in metrics), key=SPLITS.index, default=None)
    runs = sorted(history(warehouse), key=lambda past: past.as_of, reverse=True)
    morning = read_morning(warehouse, run, runs)
    dislikes = rows_of(warehouse, "report/dislikes", most=DISLIKES, products=PRODUCTS_OF_A_DISLIKE)
    linked = [*worst, *(product for topic in dislikes for product in topic["worst"])]
    return Report(
        run,
        runs,
        morning,
        dislikes,
        counts["has_topics"],
        split,
        [row for row in metrics if row["split"] == split],
        rows_of(warehouse, "report/trend", split=split, as_of=run.as_of),
        rows_of(warehouse, "report/health", run_id=run.run_id),
        worst,
        counts["trained_on"],
        _reviews(warehouse, run, [*morning.product_ids, *(row["product_id"] for row in linked)]),
        rows_of(warehouse, "report/products", most=MOST_PRODUCTS),
        counts["products"],
    )


def _reviews(warehouse: duckdb.DuckDBPyConnection, run: PastRun, first_products: list[str]) -> Rows:
    chosen = {"as_of": run.as_of, "first": first_products, "most": MOST_REVIEWS}
    lengths = {"characters": CHARACTERS, "beginning": BEGINNING, "rest_bytes": REST_BYTES}
    shown = warehouse.sql(sql("report/reviews"), params=chosen | lengths).to_arrow_table()
    warehouse.register("shown", shown)
    reasons, flags, photos = (_by_review(warehouse, name) for name in ("reasons", "flags", "photos"))
    rows = shown.to_pylist()
    for row in rows:
        key = row["product_id"], row["review_id"]
        row |= {"reasons": reasons.get(key, []), "flags": flags.get(key, []), "photos": photos.get(key, [])}
    return rows


def _by_review(warehouse: duckdb.DuckDBPyConnection, query: str) -> dict[tuple[str, str], object]:
    return {(product, review): value for product, review, value in warehouse.sql(sql(f"report/{query}")).fetchall()}
