"""Compares the sorts for the report. It remembers each page's measures, and takes them anew only if it has changed."""

from contextlib import suppress
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from model.display.control import ShopSort
from model.display.settings import MAIN_TOPICS
from model.keys import fingerprint
from pipelines.shards.folder import DamagedShardError, ShardFolder
from pipelines.storefront.versus import Versus, compare_sorts, compared, measure_pages, open_pages, sampled_products
from pipelines.warehouse.history import PastRun
from pipelines.workspace.queries import sql

NOTE = "page-measures.parquet"
# A change in one of these has every page measured anew.
QUERIES = "operate/export", "storefront/flags", "storefront/first_five", "storefront/measures"


def compare_sample(
    warehouse: duckdb.DuckDBPyConnection, run: PastRun, most_reviews: int, notes: Path
) -> dict[ShopSort, Versus]:
    """Compares the pages of a sample of the products, which has about so many reviews."""
    products = sampled_products(warehouse, most_reviews)
    chosen = {"run_id": run.run_id, "products": products, "method": fingerprint(*map(sql, QUERIES), MAIN_TOPICS)}
    try:
        keys = warehouse.sql(sql("storefront/page_keys"), params=chosen).to_arrow_table()
    except duckdb.CatalogException:  # An older warehouse has no versions.
        open_pages(warehouse, run, products)
        return compare_sorts(warehouse)

    folder = ShardFolder.at(notes)
    day = run.as_of.toordinal()
    remembered = []
    with suppress(DamagedShardError, OSError):
        noted = folder.read(NOTE)
        noted = noted.filter(pc.is_in(noted["key"], keys["key"], skip_nulls=True))
        remembered.append(_aged(noted, day))
        keys = keys.filter(pc.invert(pc.is_in(keys["key"], noted["key"])))

    open_pages(warehouse, run, keys["product_id"].to_pylist())
    fresh = measure_pages(warehouse)
    fresh = fresh.append_column("key", keys["key"].take(pc.index_in(fresh["product_id"], keys["product_id"])))
    measures = pa.concat_tables([fresh, *filter(len, remembered)])
    measures = measures.sort_by([("product_id", "ascending"), ("sort", "ascending")])
    with suppress(OSError):  # Whoever may only read the workspace can still write a report elsewhere.
        folder.write(NOTE, _aged(measures, -day))
    return compared(measures)


def _aged(measures: pa.Table, days: int) -> pa.Table:
    """The note holds the ages as of day 0, so that they serve on any date."""
    return measures.set_column(measures.column_names.index("age"), "age", pc.add(measures["age"], days))
