"""Updates the tables that mirror the current sources, whatever the run's date: reviews, products and photos."""

from collections.abc import Iterator

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.progress import Progress
from pipelines.catalogue.catalogue import PRODUCTS, Catalogue
from pipelines.warehouse.appending import appending
from pipelines.warehouse.query import run_with
from pipelines.workspace.queries import sql

ROWS_AT_ONCE = 20_000
UNCHANGED = [
    *("product_id", "review_id", "rating", "posted_at", "votes", "down_votes", "label", "split"),
    *("language", "verified", "reply", "incentivized"),
]
TEXTS = ["title", "text", "shown_title", "shown_text"]


def follow_sources(warehouse: duckdb.DuckDBPyConnection, catalogue: Catalogue, photo_statuses: pa.Table) -> None:
    """Reads only the products whose digest has changed, and writes only those of their reviews that have."""
    run_with(warehouse, "publish/changed_products", catalogue_index=catalogue.index)
    run_with(warehouse, "publish/open_catalogue")
    changed = warehouse.table("changed_products").to_arrow_table()["product_id"]

    index = catalogue.index.filter(pc.is_in(catalogue.index["product_id"], changed))
    _follow_reviews(warehouse, catalogue, index)
    for bucket in pc.unique(index["bucket"]).to_pylist():
        own = index.filter(pc.equal(index["bucket"], bucket))
        products = catalogue.products_named(bucket, own["product_id"], PRODUCTS.names)
        run_with(warehouse, "publish/add_products", incoming=products)
        pictured = products.select(["product_id", "photos"]).add_column(1, "review_id", pa.nulls(len(own), pa.string()))
        if len(rows := catalogue.rows_of(bucket, own.filter(pc.field("review_photos") > 0)["product_id"])):
            pictured = pa.concat_tables([pictured, catalogue.take(bucket, rows, pictured.column_names)])
        run_with(warehouse, "publish/want_photos", pictured=pictured)
    run_with(warehouse, "publish/follow_photos", photo_statuses=photo_statuses)


def _follow_reviews(warehouse: duckdb.DuckDBPyConnection, catalogue: Catalogue, changed: pa.Table) -> None:
    """`changed` are rows of the index. An empty table lacks all their reviews, so it is compared with none."""
    buckets = pc.unique(changed["bucket"]).to_pylist()
    is_empty = not len(warehouse.table("reviews"))
    if not is_empty:
        for bucket in buckets:
            for rows, reviews in _read(catalogue, bucket, catalogue.rows_of(bucket, changed["product_id"])):
                placed = reviews.append_column("place", [rows]).append_column("bucket", pa.repeat(bucket, len(rows)))
                run_with(warehouse, "publish/want_reviews", incoming=placed)
        run_with(warehouse, "publish/drop_former_reviews")

    progress = Progress("publish", "buckets of reviews", len(buckets))
    with appending(warehouse, "reviews") as append:
        for done, bucket in enumerate(buckets):
            progress.reach(done)
            if is_empty:
                lacking = catalogue.rows_of(bucket, changed["product_id"])
            else:
                lacking = warehouse.execute(sql("publish/lacking_reviews"), {"bucket": bucket}).fetchnumpy()["place"]
            for _, reviews in _read(catalogue, bucket, np.asarray(lacking)):
                append(reviews)


def _read(catalogue: Catalogue, bucket: int, rows: np.ndarray) -> Iterator[tuple[np.ndarray, pa.Table]]:
    """Yields some of the rows at a time, and their reviews with the columns of the table reviews."""
    for start in range(0, len(rows), ROWS_AT_ONCE):
        some = rows[start : start + ROWS_AT_ONCE]
        yield some, _as_published(catalogue.take(bucket, some, [*UNCHANGED, *TEXTS]))


def _as_published(reviews: pa.Table) -> pa.Table:
    table = reviews.select(UNCHANGED)
    for name in ("title", "text"):
        shown = reviews[f"shown_{name}"]
        table = table.append_column(name, pc.coalesce(shown, reviews[name]))
        table = table.append_column(f"content_{name}", pc.if_else(shown.is_valid(), reviews[name], None))
    return table
