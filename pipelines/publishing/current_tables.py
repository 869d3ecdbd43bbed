"""Updates the tables that mirror the current sources, whatever the run's date: reviews, products and photos."""

import itertools

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from model.progress import Progress
from pipelines.catalogue.catalogue import Catalogue
from pipelines.workspace.queries import sql

PARTS_AT_ONCE = 16


def follow_sources(warehouse: duckdb.DuckDBPyConnection, catalogue: Catalogue, photo_statuses: pa.Table) -> None:
    """Loads the catalogue into the tables reviews, products and photos, a few parts at a time."""
    contents = catalogue.contents
    pictured = []
    done = 0
    progress = Progress("publish", "parts", len(contents.reviews) + len(contents.products))
    warehouse.execute(sql("publish/open_catalogue"))
    for kind, parts in (("reviews", iter(contents.reviews)), ("products", iter(contents.products))):
        while some := list(itertools.islice(parts, PARTS_AT_ONCE)):
            rows = pa.concat_tables(map(catalogue.read, some))
            warehouse.register("incoming", rows).execute(sql(f"publish/add_{kind}"))
            rows = rows.select([name for name in ("product_id", "review_id", "photos") if name in rows.column_names])
            pictured.append(rows.filter(pc.greater(pc.list_value_length(rows["photos"]), 0)))
            done += len(some)
            progress.reach(done)
    warehouse.execute(sql("publish/close_catalogue"))
    warehouse.register("pictured", pa.concat_tables(pictured, promote_options="default"))
    warehouse.register("photo_statuses", photo_statuses).execute(sql("publish/add_photos"))
