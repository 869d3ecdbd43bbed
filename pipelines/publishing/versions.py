"""The warehouse keeps each group's ranking as a version, which all the dates on which it holds share."""

from contextlib import suppress
from datetime import date
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from model.errors import StageError
from model.keys import KEY
from model.progress import Progress
from pipelines.publishing.page_stage import Done
from pipelines.warehouse.query import run_with
from pipelines.workspace.database import connect
from pipelines.workspace.queries import sql


def to_be_ranked(path: Path, products: pa.Table, as_of: date, needs_quotes: bool, force: bool) -> pa.Table:
    """Returns the products for whose ranking key there is no version. If the file cannot be read now, all."""
    keys = pa.array([], KEY)
    if not force:
        with suppress(duckdb.Error), connect(path, read_only=True) as warehouse:
            keys = _usable(warehouse, as_of, needs_quotes)["ranking_key"].cast(KEY)
    return products.filter(pc.invert(pc.is_in(products["ranking_key"], keys)))


def store_versions(
    warehouse: duckdb.DuckDBPyConnection, products: pa.Table, done: list[Done], as_of: date, has_quotes: bool
) -> None:
    """Adds the new versions, and gives the run in `this_run` a version for each group of the `products`."""
    ranked = pa.chunked_array([chunk for item in done for chunk in item.products["ranking_key"].chunks], KEY)
    reused = pc.unique(products["ranking_key"].filter(pc.invert(pc.is_in(products["ranking_key"], ranked))))
    usable = _usable(warehouse, as_of, has_quotes)
    places = pc.index_in(reused, usable["ranking_key"].cast(KEY))
    if places.null_count:
        raise StageError("Another run has changed the warehouse meanwhile. Run again.")
    run_with(warehouse, "publish/reuse_versions", reused=usable.take(places))

    progress = Progress("publish", "products", len(ranked))
    stored = 0
    for products_done, folder, outcome in done:
        facts = pa.table({"is_complete": [outcome.is_complete], "has_quotes": [has_quotes]})
        tables = {name: folder.read(name) for name in ("ranks", "places", "last_new_days", "metrics")}
        run_with(warehouse, "publish/add_versions", ranked_products=products_done, item=facts, **_incoming(tables))
        if has_quotes:
            quotes = {name: folder.read(name) for name in ("reasons", "quotes", "labels", "safety", "rising", "rises")}
            run_with(warehouse, "publish/add_quotes", **_incoming(quotes))
            run_with(warehouse, "publish/add_excerpts", incoming_excerpts=folder.read("excerpts"))
        if has_quotes and outcome.has_claims:
            claims = {name: folder.read(name) for name in ("highlights", "checks")}
            run_with(warehouse, "publish/add_claims", **_incoming(claims))
        stored += len(products_done)
        progress.reach(stored)


def note_arrivals(warehouse: duckdb.DuckDBPyConnection, done: list[Done]) -> None:
    """Finds the evidence for alerts whose reviews the warehouse does not have yet."""
    ids = pa.schema({"product_id": pa.string(), "review_id": pa.string()})
    tables = [item.folder.read(name).select(ids.names) for item in done for name in ("safety", "rising")]
    run_with(warehouse, "publish/note_arrivals", alerted=pa.concat_tables([ids.empty_table(), *tables]))


def _usable(warehouse: duckdb.DuckDBPyConnection, as_of: date, needs_quotes: bool) -> pa.Table:
    chosen = {"as_of": as_of, "needs_quotes": needs_quotes}
    return warehouse.sql(sql("publish/usable_versions"), params=chosen).to_arrow_table()


def _incoming(tables: dict[str, pa.Table]) -> dict[str, pa.Table]:
    return {f"incoming_{name}": table for name, table in tables.items()}
