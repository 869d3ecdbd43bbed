"""ingest: the sources, as they stand, become a catalogue. DuckDB does the work that spans rows, and spills."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from model.errors import UserError
from model.keys import fingerprint
from model.labels import labels_of, split_of
from model.progress import Progress, log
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
from pipelines.engine.runner import threads
from pipelines.shards.folder import Part, ShardFolder
from pipelines.sources import mapping
from pipelines.sources.columns import Columns
from pipelines.sources.conventions import settle
from pipelines.sources.discovery import find_sources
from pipelines.sources.languages import languages_of
from pipelines.sources.location import LocalFile
from pipelines.sources.photo_lists import URL
from pipelines.sources.settings import SourceSettings
from pipelines.workspace.database import MEMORY_LIMIT, connect
from pipelines.workspace.faults import writing_with_native_code
from pipelines.workspace.queries import sql
from pipelines.workspace.workspace import Workspace

VERSION = 3

T = TypeVar("T")


def ingest(
    workspace: Workspace, sources: SourceSettings, layout: ShardSettings, force: bool = False, base: Path | None = None
) -> Catalogue:
    """Reads the sources into a catalogue, and makes it the current one.

    Unchanged files are not read again, and a failure leaves the current catalogue as it was.
    Relative paths start at `base`, or else at the workspace.
    """
    files = find_sources(sources, base or workspace.root)
    reviews = Columns(mapping.REVIEWS, [LocalFile(path) for path in files.reviews], sources)
    products = Columns(mapping.PRODUCTS, [LocalFile(path) for path in files.products], sources)
    # The recognised columns are left out, since they are a result of reading the files.
    how = sources.model_dump(exclude={"reviews", "products", "recognised", "products_recognised", "synthetic"})
    shape = layout.model_dump(exclude={"url"})
    digests = reviews.digests()
    snapshot = fingerprint(VERSION, digests, products.digests(), files.warnings, how, shape)
    catalogues = Catalogues(workspace.shard_folder)
    with workspace.lock("ingest"):
        catalogue = None if force else catalogues.find(snapshot)
        if catalogue is None:
            folder = catalogues.folder / snapshot
            with workspace.scratch() as scratch, writing_with_native_code(), _staging(scratch) as staging:
                contents = _read(staging, reviews, products, sources, layout, folder)
            contents.warnings += files.warnings
            contents.review_files_id = fingerprint([digest for _, digest in digests])
            contents.bytes = folder.sizes()
            folder.write_manifest(contents.model_dump())
            catalogue = Catalogue(snapshot, folder, contents)
        catalogues.make_current(snapshot)
    return catalogue


def _staging(scratch: Path) -> duckdb.DuckDBPyConnection:
    # Checkpoints would compress rows that are read once or twice, and take half the time.
    return connect(temp_directory=str(scratch / "spilled"), memory_limit=MEMORY_LIMIT, checkpoint_threshold="1000TB")


def _read(
    staging: duckdb.DuckDBPyConnection,
    reviews: Columns,
    products: Columns,
    sources: SourceSettings,
    layout: ShardSettings,
    folder: ShardFolder,
) -> Contents:
    names = {"names": [str(source.location) for source in reviews.sources]}
    log.info("ingest: reading %d review and %d product files", len(reviews.sources), len(products.sources))
    staging.execute(sql("ingest/values")).execute(sql("ingest/staging"))
    _stage(staging, "ingest/add_reviews", reviews)
    _stage(staging, "ingest/add_products", products)
    staging.execute(sql("ingest/parse"))
    evidence = staging.sql(sql("ingest/evidence")).to_arrow_table().to_pylist()
    if evidence:
        staging.from_arrow(pa.Table.from_pylist(settle(evidence, reviews.mappings, sources))).insert_into("conventions")

    staging.execute(sql("ingest/verdicts"), names)
    counts = dict(staging.execute(sql("ingest/counts")).fetchall())
    if None not in counts:
        why = ", ".join(f"{rows:,} rejected ({reason})" for reason, rows in counts.items()) or "there are no rows"
        raise UserError(
            f"No review to rank in {', '.join(sources.reviews)}: {why}. Check the files, --map and --where."
        )
    while staging.execute(sql("ingest/number_occurrences")).fetchall()[0][0]:
        pass
    _place_products(staging, layout.buckets)
    staging.execute(sql("ingest/catalogue"))

    folder.write(REJECTS_FILE, staging.sql(sql("ingest/rejects"), params=names).to_arrow_table())
    product_names = {"product_names": [str(source.location) for source in products.sources]}
    warnings = [text for (text,) in staging.execute(sql("ingest/warnings"), names | product_names).fetchall()]
    local_photos, review_urls, urls = staging.execute(sql("ingest/photo_counts"), {"url": URL}).fetchall()[0]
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
        warnings=reviews.warnings + products.warnings + warnings,
    )


def _stage(staging: duckdb.DuckDBPyConnection, insert: str, columns: Columns) -> None:
    progress = Progress("ingest", "rows")
    rows = 0
    for file, batch in _ahead(columns.read()):
        staging.register("batch", batch).execute(sql(insert), {"file": file})
        rows += len(batch)
        progress.reach(rows)


def _ahead(batches: Iterator[T]) -> Iterator[T]:
    """Makes the next batch in a thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch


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
