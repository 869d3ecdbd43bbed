"""ingest: the sources, as they stand, become a catalogue. Only what changed since the last one is worked on."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from model.keys import fingerprint
from model.progress import log
from pipelines.catalogue.catalogue import SHARED, Catalogue
from pipelines.catalogue.contents import VERSION, Contents
from pipelines.catalogue.entering import enter_rows
from pipelines.catalogue.last_ingest import Earlier, MustReadError
from pipelines.catalogue.links import find_links
from pipelines.catalogue.parts import Writing
from pipelines.catalogue.reading import read_sources
from pipelines.catalogue.settings import ShardSettings
from pipelines.catalogue.snapshots import Catalogues
from pipelines.catalogue.sources import OpenSources, copy_tables, open_sources, remove_other_copies
from pipelines.catalogue.staging import Staging
from pipelines.catalogue.summary import Summing
from pipelines.catalogue.verdicts import Judging
from pipelines.engine.engine import Engine
from pipelines.engine.settings import EngineSettings
from pipelines.shards.folder import DamagedShardError, ShardFolder
from pipelines.sources.context import ContextReading, reviewer_key
from pipelines.sources.digests import Digests
from pipelines.sources.settings import SourceSettings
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
            earlier = Earlier(last if last and last.contents.ledgers and is_read_alike(last) else None)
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
            with engine.job_folder() as job_folder:
                staging = Staging(earlier, snapshot.layout.buckets, snapshot.snapshots / SHARED, job_folder, scratch)
                return _written(engine, staging, snapshot)
        except MustReadError as error:
            earlier = earlier.forgetting(error.rows)
        except DamagedShardError:
            if earlier.catalogue is None:
                raise
            log.warning("A shard of the last catalogue is damaged, so all the sources are read again")
            earlier = Earlier()


def _written(engine: Engine, staging: Staging, snapshot: _Snapshot) -> Catalogue:
    sources, layout, folder = snapshot.sources, snapshot.layout, snapshot.snapshots / snapshot.id
    read = read_sources(engine, staging, sources, [snapshot.review_digests, snapshot.product_digests])
    ledgers, entered = enter_rows(engine, staging, read)
    links = find_links(engine, staging, ledgers, entered)
    judged = Judging(staging, ledgers, [item.contents for item in entered], links).run(engine)
    summary = Summing(staging, ledgers, links.touched, judged, folder, list(sources.settings.reviews)).run(engine)
    parts = Writing(staging, judged, folder, summary, layout.part_rows).run(engine)

    for number, tail in links.lost_tails.items():
        ledgers.reviews[number].mapping.lost_tail = read.review_files[number].lost_tail = tail
    context = sources.reviews.context
    has_reviewers = any("reviewer_id" in mapping.fields for mapping in read.review_files)
    contents = Contents(
        reviewer_key=context.key_id if has_reviewers else None,
        own_columns=context.columns,
        buckets=layout.buckets,
        reviews=parts["reviews"],
        products=parts["products"],
        rows_read=sum(ledger.rows for ledger in ledgers.reviews),
        rejects=summary.rejects,
        review_files=read.review_files,
        product_files=read.product_files,
        warnings=[*read.warnings, *summary.warnings, *sources.warnings],
        review_files_id=fingerprint(snapshot.review_digests),
        version=VERSION,
        reading=_reading(sources, layout),
        index_file=summary.index_file,
        remarks_file=summary.remarks_file,
        ledgers=ledgers,
        **summary.totals,
    )
    contents.save(folder, staging.shared)
    return Catalogue(snapshot.id, snapshot.snapshots, contents)
