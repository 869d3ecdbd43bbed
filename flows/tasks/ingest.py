"""Reads the sources, and saves how they were read."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import pyarrow as pa

from flows.runtime.decorators import step
from flows.runtime.passwords import password_in
from flows.runtime.run import Run
from flows.settings import settings_file
from flows.tasks.publish import check_guards
from model.errors import UserError
from model.progress import log
from pipelines.catalogue import ingest as stage
from pipelines.catalogue.catalogue import Catalogue
from pipelines.catalogue.contents import SourcesAsRead
from pipelines.catalogue.snapshots import Catalogues
from pipelines.sources.columns.mapping import MAKE_IDS, Mapping, agreed
from pipelines.sources.context import ContextReading
from pipelines.sources.settings import SourceSettings
from pipelines.warehouse.query import reading
from pipelines.workspace import atomic
from pipelines.workspace.database import spilling


@step("ingest")
def ingest_step(run: Run, force: bool = False, guards: bool = False) -> Catalogue:
    """With `guards`, sources that the command names are saved only if they pass those."""
    new_sources = run.unsaved
    sources = run.settings.sources
    earlier = Catalogues(run.workspace.shard_folder).last_read()
    password = password_in(sources.password_block)
    with _borrowing(run, new_sources.model_from if new_sources else None) as changes:
        pinned = changes.get("model.pinned", run.settings.model.pinned)
        context = ContextReading(wanted=run.settings.signals.columns, of_model=_columns_of_models(run, pinned))
        catalogue = stage.ingest(
            run.workspace, sources, run.settings.shards, force, password=password, engine=run.engine, context=context
        )
        if new_sources and guards:
            check_guards(run, catalogue)
    contents = catalogue.contents
    if new_sources:
        run.save_sources(new_sources.changes | changes)
        for note in contents.notes:  # The summary repeats them, but a first training may lie between.
            log.info("%s", note)

    run.summary.counts |= contents.counts
    run.summary.notes += contents.notes
    for warning in (*contents.warnings, *contents.id_warnings):
        run.warn(warning)
    for file in (*contents.review_files, *contents.product_files):
        if file.is_cut_short:
            run.flag(f"{file.path} ends in the middle of a row, so rows may be missing. Export it again")
    if earlier and not run.settings.sources.synthetic and _is_read_in_a_new_way(earlier, contents):
        _warn_of_new_ids(run, catalogue)
    if contents.photo_urls and not run.settings.photos.download and run.settings.photos.detector != "none":
        run.warn(
            f"{contents.photo_urls:,} photos are URLs, and are not requested. "
            "To use them, set photos.download = true in premise.toml."
        )
    _save_mapping(run, catalogue)
    return catalogue


def last_catalogue(run: Run) -> Catalogue:
    """Returns the current catalogue. A later stage that is run alone reads the sources only if none serves."""
    return Catalogues(run.engine.shards).current() or ingest_step(run)


def _columns_of_models(run: Run, pinned: str | None) -> tuple[str, ...]:
    """A model that was borrowed, or trained with --set, may read columns that the settings do not name."""
    with suppress(UserError):  # Choosing the model will tell of its damage.
        if model := run.models.find(pinned) or run.models.current():
            return model.own_columns
    return ()


def _is_read_in_a_new_way(earlier: SourcesAsRead, now: SourcesAsRead) -> bool:
    """Tells whether a file may get its ids from another column than before, or have them derived from other values."""
    before = {mapping.path: _id_columns(mapping) for mapping in earlier.review_files}
    again = [mapping for mapping in now.review_files if mapping.path in before]
    return any(earlier.version != now.version or _id_columns(mapping) != before[mapping.path] for mapping in again)


def _id_columns(mapping: Mapping) -> dict[str, str]:
    return {field: mapping.columns[field] for field in mapping.fields & {"product_id", "text", *MAKE_IDS}}


def _warn_of_new_ids(run: Run, catalogue: Catalogue) -> None:
    key = ["product_id", "review_id"]
    batches = (batch for part in catalogue.contents.reviews for batch in catalogue.read(part, key).to_batches())
    new = pa.RecordBatchReader.from_batches(pa.schema(dict.fromkeys(key, pa.string())), batches)
    # Nothing may have been published, and publishing will say what else is wrong.
    with suppress(UserError, duckdb.Error), run.workspace.scratch() as scratch, reading(run.workspace.warehouse) as old:
        reviews = spilling(old, scratch).table("reviews").select(*key)
        if gone := len(reviews.join(old.from_arrow(new), ", ".join(key), "anti")):
            run.warn(
                f"The sources are read in a new way, and {gone:,} of the {len(reviews):,} earlier review ids are gone. "
                "Earlier dates keep the old ids. The rows of overrides.csv follow their reviews."
            )


@contextmanager
def _borrowing(run: Run, source: str | None) -> Iterator[dict[str, str]]:
    """Copies another workspace's model here, and yields the settings that pin it.

    If the block fails, the model is not pinned, so the workspace gets its own key for reviewers back.
    """
    if not source:
        yield {}
        return
    path = run.workspace.reviewer_key
    own_key = path.read_bytes() if path.exists() else None
    try:
        yield {"ranker": "auto", "model.pinned": run.models.adopt(Path(source)).id, "model.copied_from": source}
    except BaseException:
        if own_key:
            atomic.write_bytes(path, own_key)
        raise


def _save_mapping(run: Run, catalogue: Catalogue) -> None:
    """Saves the recognised columns, so that a column which appears in tomorrow's export cannot take a field over."""
    sources = run.settings.sources
    found = {
        "sources.recognised": agreed(catalogue.contents.review_files) | sources.recognised,
        "sources.products_recognised": agreed(catalogue.contents.product_files) | sources.products_recognised,
    }
    is_new = list(found.values()) != [sources.recognised, sources.products_recognised]
    if is_new and sources == SourceSettings(**settings_file.saved(run.workspace).get("sources", {})):
        settings_file.save(run.workspace, {key: columns or None for key, columns in found.items()})
