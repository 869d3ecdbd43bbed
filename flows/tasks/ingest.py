"""Reads the sources, and saves in premise.toml how they were read."""

from pathlib import Path

from flows.runtime.passwords import password_in
from flows.runtime.run import Run, step
from flows.settings import settings_file
from model.progress import log
from pipelines.catalogue import ingest as stage
from pipelines.catalogue.catalogue import Catalogue, Catalogues, Contents
from pipelines.sources.mapping import agreed
from pipelines.sources.settings import BY_WORDS, SourceSettings


@step("ingest")
def ingest_step(run: Run, force: bool = False) -> Catalogue:
    new_sources = run.unsaved
    changes = _pin_borrowed_model(run, new_sources.model_from) if new_sources and new_sources.model_from else {}
    sources = run.settings.sources
    earlier = Catalogues(run.workspace.shard_folder).last_contents()
    password = password_in(sources.password_block)
    catalogue = stage.ingest(run.workspace, sources, run.settings.shards, force, password=password)
    contents = catalogue.contents
    if new_sources:
        run.save_sources(new_sources.changes | changes)
        for note in contents.notes:  # The summary repeats them, but a first training may lie between.
            log.info("%s", note)

    run.summary.counts |= contents.counts
    run.summary.notes += contents.notes
    for warning in (*contents.warnings, *contents.id_warnings):
        run.warn(warning)
    if earlier and not run.settings.sources.synthetic:
        _warn_of_new_ids(run, earlier, contents)
    if contents.photo_urls and not run.settings.photos.download and run.settings.photos.detector != "none":
        run.warn(
            f"{contents.photo_urls:,} photos are URLs, and are not requested. "
            "To use them, set photos.download = true in premise.toml."
        )
    _save_mapping(run, catalogue)
    return catalogue


def last_catalogue(run: Run) -> Catalogue:
    """Returns the current catalogue. A later stage that is run alone reads the sources only if there is none."""
    return Catalogues(run.engine.shards).current() or ingest_step(run)


def _warn_of_new_ids(run: Run, earlier: Contents, contents: Contents) -> None:
    """Files that are named afresh may get their ids from another column, or have them derived from other values."""
    before = {mapping.path: mapping.columns.get("review_id") for mapping in earlier.review_files}
    for mapping in contents.review_files:
        column = mapping.columns.get("review_id")
        if mapping.path in before and column != before[mapping.path]:
            now = f"come from {column!r}" if column else "are derived"
            run.warn(
                f"The review ids of {mapping.path} now {now}, and differ from the earlier ones. "
                "Earlier dates and the rows of overrides.csv keep the old ids: pin and hide those reviews again."
            )
            return


def _pin_borrowed_model(run: Run, source: str) -> dict[str, str]:
    """Copies another workspace's model here, and returns the settings that pin it."""
    model = run.models.adopt(Path(source))
    return {"ranker": "auto", "model.pinned": model.id, "model.copied_from": source}


def _save_mapping(run: Run, catalogue: Catalogue) -> None:
    """Saves the recognised columns, so that a column which appears in tomorrow's export cannot take a field over."""
    sources = run.settings.sources
    found = {
        "sources.recognised": agreed(catalogue.contents.review_files) | sources.recognised,
        "sources.products_recognised": agreed(catalogue.contents.product_files) | sources.products_recognised,
    }
    is_new = list(found.values()) != [sources.recognised, sources.products_recognised]
    if is_new and sources == SourceSettings(**settings_file.saved(run.workspace).get("sources", {})):
        # Without the rules, saved columns would be taken for those of the first rules.
        rules = {"sources.rules": BY_WORDS} if catalogue.contents.rules == BY_WORDS else {}
        settings_file.save(run.workspace, {key: columns or None for key, columns in found.items()} | rules)
