"""ingest: the sources, as they stand, become a catalogue."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import fingerprint
from model.labels import labels_of, split_of
from model.progress import log
from pipelines.catalogue.catalogue import (
    PRODUCTS,
    REJECTS_FILE,
    REVIEWS,
    Catalogue,
    Catalogues,
    Contents,
    ShardSettings,
    bucket_of,
)
from pipelines.catalogue.staging import (
    OpenSources,
    copy_tables,
    judge_rows,
    open_sources,
    remove_other_copies,
    stage_rows,
    staging_database,
)
from pipelines.engine.runner import threads
from pipelines.shards.folder import Part, ShardFolder
from pipelines.sources.languages import languages_of
from pipelines.sources.photo_lists import URL
from pipelines.sources.settings import SourceSettings
from pipelines.workspace.queries import sql
from pipelines.workspace.workspace import Workspace

VERSION = 4
# The recognised columns are a result of reading the files, and the others do not change what is read.
NOT_IN_THE_SNAPSHOT_ID = {"reviews", "products", "recognised", "products_recognised", "synthetic", "password_block"}


def ingest(
    workspace: Workspace,
    sources: SourceSettings,
    layout: ShardSettings,
    force: bool = False,
    base: Path | None = None,
    password: str | None = None,
) -> Catalogue:
    """Reads the sources into a catalogue, and makes it the current one.

    Unchanged files are not read again, and a failure leaves the current catalogue as it was.
    Relative paths start at `base`, or else at the workspace. `password` is a database's, if a secret block holds it.
    """
    base = base or workspace.root
    catalogues = Catalogues(workspace.shard_folder)
    with workspace.lock("ingest"), workspace.scratch() as scratch:
        opened = open_sources(sources, catalogues.last_contents(), base, scratch)
        reviews, products = opened.reviews, opened.products
        copy_tables(
            {reviews: workspace.copies if sources.changed_at else scratch, products: scratch}, base, password, force
        )
        remove_other_copies(workspace.copies, reviews)
        how = opened.settings.model_dump(exclude=NOT_IN_THE_SNAPSHOT_ID)
        digests = reviews.digests()
        snapshot = fingerprint(
            VERSION, digests, products.digests(), opened.warnings, how, layout.model_dump(exclude={"url"})
        )
        catalogue = None if force else catalogues.find(snapshot)
        if catalogue is None or (not sources.recognised and catalogue.contents.holds_columns_back):
            folder = catalogues.folder / snapshot
            with staging_database(scratch) as staging:
                contents = _read(staging, opened, layout, folder)
            contents.review_files_id = fingerprint([digest for _, digest in digests])
            contents.bytes = folder.sizes()
            folder.write_manifest(contents.model_dump())
            catalogue = Catalogue(snapshot, folder, contents)
        catalogues.make_current(snapshot)
    return catalogue


def _read(
    staging: duckdb.DuckDBPyConnection, sources: OpenSources, layout: ShardSettings, folder: ShardFolder
) -> Contents:
    reviews, products = sources.reviews, sources.products
    names = {"names": reviews.names}
    log.info("ingest: reading %d review and %d product files", len(reviews.places), len(products.places))
    stage_rows(staging, reviews, "ingest/add_reviews")
    stage_rows(staging, products, "ingest/add_products")
    counts = judge_rows(staging, sources)
    _place_products(staging, layout.buckets)
    staging.execute(sql("ingest/catalogue"))

    folder.write(REJECTS_FILE, staging.sql(sql("ingest/rejects"), params=names).to_arrow_table())
    product_names = {"product_names": products.names}
    warnings = [text for (text,) in staging.execute(sql("ingest/warnings"), names | product_names).fetchall()]
    local_photos, review_urls, urls = staging.execute(sql("ingest/photo_counts"), {"url": URL}).fetchall()[0]
    ((derived_ids,),) = staging.execute(sql("ingest/derived_ids")).fetchall()
    return Contents(
        buckets=layout.buckets,
        reviews=_write_parts(staging, "reviews", REVIEWS, layout, folder),
        products=_write_parts(staging, "products", PRODUCTS, layout, folder),
        rows_read=sum(counts.values()),
        rejects={reason: rows for reason, rows in counts.items() if reason is not None},
        local_review_photos=local_photos,
        review_photo_urls=review_urls,
        photo_urls=urls,
        has_page_columns=True,
        review_files=reviews.mappings,
        product_files=products.mappings,
        warnings=reviews.warnings + products.warnings + warnings + sources.warnings,
        rules=sources.rules,
        derived_ids=derived_ids,
    )


def _place_products(staging: duckdb.DuckDBPyConnection, buckets: int) -> None:
    products = staging.execute(sql("ingest/product_ids")).fetchall()
    placement = {
        "product_id": [product_id for product_id, _ in products],
        "bucket": [bucket_of(group_id or product_id, buckets) for product_id, group_id in products],
        "split": [split_of(product_id) for product_id, _ in products],
        "group_id": pa.array([group_id for _, group_id in products], pa.string()),
    }
    staging.from_arrow(pa.table(placement)).insert_into("placement")


def _write_parts(
    staging: duckdb.DuckDBPyConnection,
    table: str,
    schema: pa.Schema,
    layout: ShardSettings,
    folder: ShardFolder,
) -> list[Part]:
    def write_bucket(bucket: int) -> list[Part]:
        parts = []
        with staging.cursor() as cursor:
            rows = cursor.sql(sql("ingest/bucket"), params={"table": table, "bucket": bucket})
            for number, batch in enumerate(rows.to_arrow_reader(layout.part_rows)):
                parts.append(Part(bucket, f"{table}/bucket-{bucket:03}-{number:04}.parquet", len(batch)))
                folder.write(parts[-1].name, _completed(pa.table(batch).select(schema.names).cast(schema)))
        return parts

    with ThreadPoolExecutor(threads()) as pool:
        return [part for parts in pool.map(write_bucket, range(layout.buckets)) for part in parts]


def _completed(rows: pa.Table) -> pa.Table:
    """Gives reviews the label and the language that their source leaves open."""
    if "label" not in rows.column_names:
        return rows
    labels = pc.coalesce(rows["label"], labels_of(rows["votes"]))
    rows = rows.set_column(rows.column_names.index("label"), "label", labels)
    return rows.set_column(rows.column_names.index("language"), "language", languages_of(rows))
