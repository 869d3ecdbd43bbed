"""ingest: the sources, as they stand, become a catalogue. Only what changed since the last one is worked on."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pyarrow.compute as pc

from model.errors import UserError
from model.keys import fingerprint
from model.progress import log
from pipelines.catalogue.catalogue import REJECTS_FILE, SHARED, Catalogue
from pipelines.catalogue.contents import VERSION, Contents
from pipelines.catalogue.last_ingest import Earlier, MustReadError
from pipelines.catalogue.ledgers import Ledgers, Staging, read_products, read_reviews
from pipelines.catalogue.origins import product_origins, review_origins
from pipelines.catalogue.parts import write_parts
from pipelines.catalogue.settings import ShardSettings
from pipelines.catalogue.snapshots import Catalogues
from pipelines.catalogue.staging import OpenSources, copy_tables, open_sources, remove_other_copies, staging_database
from pipelines.catalogue.verdicts import indexed, judge_rows
from pipelines.engine.engine import Engine
from pipelines.engine.settings import EngineSettings
from pipelines.shards.folder import QUICK, DamagedShardError, ShardFolder
from pipelines.sources.context import ContextReading, reviewer_key
from pipelines.sources.digests import Digests
from pipelines.sources.settings import SourceSettings
from pipelines.workspace.queries import sql
from pipelines.workspace.workspace import Workspace

DIGESTS_NOTE = "source-digests.json"


class _Snapshot(NamedTuple):
    """A snapshot that is to be made."""

    id: str
    snapshots: ShardFolder
    sources: OpenSources
    review_digests: list[str]
    product_digests: list[str]
    layout: ShardSettings


def ingest(
    workspace: Workspace,
    sources: SourceSettings,
    layout: ShardSettings,
    force: bool = False,
    base: Path | None = None,
    password: str | None = None,
    engine: Engine | None = None,
    context: ContextReading | None = None,
) -> Catalogue:
    """Reads the sources into a catalogue, and makes it the current one.

    A failure leaves the current catalogue as it was. With `force`, nothing is taken over from it.
    Relative paths start at `base`, or else at the workspace. `password` is a database's, if a secret block holds it.
    """
    base = base or workspace.root
    catalogues = Catalogues(workspace.shard_folder)
    with workspace.lock("ingest"), workspace.scratch() as scratch:
        context = replace(context or ContextReading(), key=reviewer_key(workspace.reviewer_key))
        opened = open_sources(sources, catalogues.last_read(), base, scratch, context)
        reviews, products = opened.reviews, opened.products
        copy_tables(
            {reviews: workspace.copies if sources.changed_at else scratch, products: scratch}, base, password, force
        )
        remove_other_copies(workspace.copies, reviews)
        remembered = Digests(workspace.notes / DIGESTS_NOTE, force)
        digests = reviews.digests(remembered), products.digests(remembered)
        snapshot_id = fingerprint(_reading(opened, layout), reviews.names, products.names, digests, opened.warnings)
        catalogue = None if force else catalogues.find(snapshot_id)

        def is_read_alike(other: Catalogue) -> bool:
            return other.contents.reading == _reading(opened, layout) and other.contents.fits_key(context.key_id)

        if not (catalogue and is_read_alike(catalogue)) or (
            not sources.recognised and catalogue.contents.holds_columns_back
        ):
            last = None if force else catalogues.current()
            earlier = Earlier(last if last and is_read_alike(last) else None)
            snapshot = _Snapshot(snapshot_id, catalogues.folder, opened, *digests, layout)
            catalogue = _made(snapshot, earlier, engine or Engine(workspace, EngineSettings()), scratch)
        catalogues.make_current(snapshot_id)
        remembered.save()
    return catalogue


def _reading(sources: OpenSources, layout: ShardSettings) -> str:
    return fingerprint(sources.reading, layout.model_dump(exclude={"url"}))


def _made(snapshot: _Snapshot, earlier: Earlier, engine: Engine, scratch: Path) -> Catalogue:
    """Takes over less of the earlier catalogue, as often as what was taken over turns out not to serve."""
    while True:
        try:
            with earlier.loading(), staging_database(scratch) as staging:
                return _written(staging, snapshot, earlier, engine)
        except MustReadError as error:
            earlier = earlier.forgetting(error.keys)
        except DamagedShardError:
            if earlier.catalogue is None:
                raise
            log.warning("A shard of the last catalogue is damaged, so all the sources are read again")
            earlier = Earlier()


def _written(staging: Staging, snapshot: _Snapshot, earlier: Earlier, engine: Engine) -> Catalogue:
    sources, layout = snapshot.sources, snapshot.layout
    folder, shared = snapshot.snapshots / snapshot.id, snapshot.snapshots / SHARED
    before = earlier.catalogue.contents if earlier.catalogue else None
    log.info("ingest: %d review and %d product files", len(sources.reviews.places), len(sources.products.places))
    reviews = read_reviews(staging, sources, snapshot.review_digests, earlier)
    products = read_products(staging, sources, snapshot.product_digests, earlier)
    with ThreadPoolExecutor(1) as thread:
        ledgers_written = thread.submit(_write_ledgers, shared, reviews, products)
        judge_rows(staging, reviews, earlier, products.cards != (before.product_ledgers if before else []))
        index = indexed(staging, layout.buckets)
        rejects = dict(staging.execute(sql("ingest/counts")).fetchall())
        if not pc.sum(index["reviews"]).as_py():
            raise _no_review(sources, rejects)
        origins = {"reviews": review_origins(staging, index, earlier), "products": product_origins(index, earlier)}
        parts = {
            kind: write_parts(staging, engine, shared, kind, own, getattr(before, kind, []), layout.part_rows)
            for kind, own in origins.items()
        }
        ledgers_written.result()

    index_file, remarks_file = (f"{name}-{uuid.uuid4().hex}.parquet" for name in ("index", "remarks"))
    folder.write(index_file, index)
    folder.write(remarks_file, staging.table("remarks").to_arrow_table())
    folder.write(REJECTS_FILE, staging.sql(sql("ingest/rejects")).to_arrow_table())
    warnings = staging.execute(sql("ingest/warnings"), {"product_names": sources.products.names}).fetchall()
    context = sources.reviews.context
    has_reviewers = any("reviewer_id" in mapping.fields for mapping in sources.reviews.mappings)
    contents = Contents(
        reviewer_key=context.key_id if has_reviewers else None,
        own_columns=context.columns,
        buckets=layout.buckets,
        reviews=parts["reviews"],
        products=parts["products"],
        rows_read=sum(map(len, reviews.tables)),
        rejects=rejects,
        review_files=sources.reviews.mappings,
        product_files=sources.products.mappings,
        warnings=[*sources.reviews.warnings, *sources.products.warnings, *(w for (w,) in warnings), *sources.warnings],
        review_files_id=fingerprint(snapshot.review_digests),
        version=VERSION,
        reading=_reading(sources, layout),
        index_file=index_file,
        remarks_file=remarks_file,
        review_ledgers=reviews.cards,
        product_ledgers=products.cards,
        **staging.sql(sql("ingest/totals")).to_arrow_table().to_pylist()[0],
    )
    contents.save(folder, shared)
    return Catalogue(snapshot.id, snapshot.snapshots, contents)


def _write_ledgers(shared: ShardFolder, *kinds: Ledgers) -> None:
    for ledgers in kinds:
        for number in ledgers.changed:
            shared.write(ledgers.cards[number].file, ledgers.tables[number], QUICK)


def _no_review(sources: OpenSources, rejects: dict[str, int]) -> UserError:
    why = ", ".join(f"{rows:,} rejected ({reason})" for reason, rows in rejects.items()) or "there are no rows"
    return UserError(
        f"No review to rank in {', '.join(sources.settings.reviews)}: {why}. Check the files, --map and --where."
    )
