"""The warehouse keeps each group's ranking as a version, which all the dates on which it holds share."""

from contextlib import ExitStack, suppress
from datetime import date
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from model.errors import StageError
from model.keys import KEY
from model.progress import Progress
from pipelines.publishing.page_stage import Done
from pipelines.publishing.page_work import LARGE_TABLES
from pipelines.warehouse.appending import appending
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
    with ExitStack() as held:
        appends = {name: held.enter_context(appending(warehouse, f"stored_{name}")) for name in LARGE_TABLES}
        for item in done:
            _add_versions(warehouse, item, has_quotes)
            numbered = warehouse.table("numbered").to_arrow_table()
            for name in LARGE_TABLES if has_quotes else ["ranks"]:
                rows = item.folder.read(name, LARGE_TABLES[name])
                versions = numbered["version"].take(pc.index_in(rows["product_id"], numbered["product_id"]))
                appends[name](rows.append_column("version", versions))
            stored += len(item.products)
            progress.reach(stored)


def _add_versions(warehouse: duckdb.DuckDBPyConnection, item: Done, has_quotes: bool) -> None:
    """Stores all but the LARGE_TABLES, and leaves each product's version in the table `numbered`."""
    tables = {name: item.folder.read(name) for name in ("ranks", "places", "last_new_days", "metrics")}
    facts = pa.table({"is_complete": [item.outcome.is_complete], "has_quotes": [has_quotes]})
    run_with(warehouse, "publish/add_versions", ranked_products=item.products, item=facts, **_incoming(tables))
    if has_quotes:
        quotes = {name: item.folder.read(name) for name in ("reasons", "topics", "labels", "safety", "rising", "rises")}
        run_with(warehouse, "publish/add_quotes", **_incoming(quotes))
    if has_quotes and item.outcome.has_claims:
        claims = {name: item.folder.read(name) for name in ("highlights", "checks")}
        run_with(warehouse, "publish/add_claims", **_incoming(claims))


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
