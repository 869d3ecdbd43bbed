"""ingest: the sources, as they stand, become a catalogue. DuckDB does the work that spans rows, on disk."""

from pathlib import Path

import duckdb
import pyarrow as pa

from model.errors import UserError
from model.keys import file_key, fingerprint
from model.labels import split_of
from model.progress import Progress, log
from pipelines.catalogue import (
    PRODUCTS,
    REJECTS_FILE,
    REVIEWS,
    Catalogue,
    Catalogues,
    Contents,
    ShardSettings,
    bucket_of,
)
from pipelines.queries import sql
from pipelines.shards import Part, ShardFolder
from pipelines.sources.columns import Columns
from pipelines.sources.discovery import SourceFiles, find_sources
from pipelines.sources.photo_lists import URL
from pipelines.sources.settings import PRODUCT_FIELDS, REVIEW_FIELDS, SourceSettings
from pipelines.workspace import Workspace

VERSION = 1
MEMORY_LIMIT = "1500MB"


def ingest(workspace: Workspace, sources: SourceSettings, layout: ShardSettings, force: bool = False) -> Catalogue:
    """Unchanged files are not read again. A failure leaves the current catalogue as it was."""
    files = find_sources(sources, workspace.root)
    digests = [[(str(path), _digest(path)) for path in paths] for paths in files]
    snapshot = fingerprint(VERSION, digests, sources.map, sources.products_map, layout.model_dump())
    catalogues = Catalogues(ShardFolder.at(workspace.shards))
    with workspace.lock("ingest"):
        catalogue = None if force else catalogues.find(snapshot)
        if catalogue is None:
            folder = catalogues.folder / snapshot
            with (
                workspace.scratch() as scratch,
                duckdb.connect(scratch / "ingest.duckdb", config={"memory_limit": MEMORY_LIMIT}) as staging,
            ):
                contents = _read(staging, files, sources, layout, folder)
            folder.write_manifest(contents.model_dump())
            catalogue = Catalogue(snapshot, folder, contents)
        catalogues.make_current(snapshot)
    return catalogue


def _digest(path: Path) -> str:
    try:
        return file_key(path).hex()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check that this user may read it.") from error


def _read(
    staging: duckdb.DuckDBPyConnection,
    files: SourceFiles,
    sources: SourceSettings,
    layout: ShardSettings,
    folder: ShardFolder,
) -> Contents:
    reviews = Columns(REVIEW_FIELDS, ("product_id", "text"), sources.map)
    products = Columns(PRODUCT_FIELDS, ("product_id",), sources.products_map, prefix="products.")
    names = {"names": [str(path) for path in files.reviews]}
    log.info("ingest: reading %d review and %d product files", len(files.reviews), len(files.products))
    staging.execute(sql("ingest/staging"))
    _stage(staging, "ingest/add_products", products, files.products)
    _stage(staging, "ingest/add_reviews", reviews, files.reviews)

    staging.execute(sql("ingest/verdicts"), names)
    counts = dict(staging.execute(sql("ingest/counts")).fetchall())
    if None not in counts:
        why = ", ".join(f"{rows:,} rejected ({reason})" for reason, rows in counts.items()) or "there are no rows"
        raise UserError(f"No review to rank in {', '.join(sources.reviews)}: {why}. Check the files and --map.")
    while staging.execute(sql("ingest/number_occurrences")).fetchall()[0][0]:
        pass
    _place_products(staging, layout.buckets)
    staging.execute(sql("ingest/catalogue"))

    folder.write(REJECTS_FILE, staging.sql(sql("ingest/rejects"), params=names).to_arrow_table())
    product_names = {"product_names": [str(path) for path in files.products]}
    warnings = [text for (text,) in staging.execute(sql("ingest/warnings"), names | product_names).fetchall()]
    return Contents(
        buckets=layout.buckets,
        reviews=_write_parts(staging, "reviews", REVIEWS, layout, folder),
        products=_write_parts(staging, "products", PRODUCTS, layout, folder),
        rows_read=sum(counts.values()),
        rejects={reason: rows for reason, rows in counts.items() if reason is not None},
        has_local_review_photos=staging.execute(sql("ingest/has_local_photos"), {"url": URL}).fetchall()[0][0],
        warnings=reviews.warnings + products.warnings + warnings,
    )


def _stage(staging: duckdb.DuckDBPyConnection, insert: str, columns: Columns, paths: list[Path]) -> None:
    progress, rows = Progress("ingest", "rows"), 0
    for file, batch in columns.read(paths):
        staging.register("batch", batch).execute(sql(insert), {"file": file})
        rows += len(batch)
        progress.reach(rows)


def _place_products(staging: duckdb.DuckDBPyConnection, buckets: int) -> None:
    ids = [product_id for (product_id,) in staging.execute(sql("ingest/product_ids")).fetchall()]
    placement = {
        "product_id": ids,
        "bucket": [bucket_of(product_id, buckets) for product_id in ids],
        "split": [split_of(product_id) for product_id in ids],
    }
    staging.from_arrow(pa.table(placement)).insert_into("placement")


def _write_parts(
    staging: duckdb.DuckDBPyConnection,
    table: str,
    schema: pa.Schema,
    layout: ShardSettings,
    folder: ShardFolder,
) -> list[Part]:
    parts = []
    for bucket in range(layout.buckets):
        rows = staging.sql(sql("ingest/bucket"), params={"table": table, "bucket": bucket})
        for number, batch in enumerate(rows.to_arrow_reader(layout.part_rows)):
            parts.append(Part(bucket, f"{table}/bucket-{bucket:03}-{number:04}.parquet", len(batch)))
            folder.write(parts[-1].name, pa.table(batch).cast(schema))
    return parts
