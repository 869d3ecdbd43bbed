"""The ingest flow."""

from typing import Any

from flows.runtime.run import Run, step, workspace_flow
from flows.runtime.summary import Summary
from flows.settings import settings_file
from pipelines.catalogue import ingest as stage
from pipelines.catalogue.catalogue import Catalogue, Catalogues
from pipelines.sources.mapping import agreed
from pipelines.sources.settings import SourceSettings


@step("ingest")
def ingest_step(run: Run, force: bool = False) -> Catalogue:
    catalogue = stage.ingest(run.workspace, run.settings.sources, run.settings.shards, force)
    contents = catalogue.contents
    run.summary.counts |= contents.counts
    run.summary.notes += contents.notes
    for warning in contents.warnings:
        run.warn(warning)
    if contents.photo_urls and not run.settings.photos.download and run.settings.photos.detector != "none":
        run.warn(
            f"{contents.photo_urls:,} photos are URLs, and are not requested. "
            "To use them, set photos.download = true in premise.toml."
        )
    _save_mapping(run, catalogue)
    return catalogue


def _save_mapping(run: Run, catalogue: Catalogue) -> None:
    """So that a column which appears in tomorrow's export cannot take a field over."""
    sources, contents = run.settings.sources, catalogue.contents
    found = {
        "sources.recognised": agreed(contents.review_files) | sources.recognised,
        "sources.products_recognised": agreed(contents.product_files) | sources.products_recognised,
    }
    is_new = list(found.values()) != [sources.recognised, sources.products_recognised]
    if is_new and sources == SourceSettings(**settings_file.saved(run.workspace).get("sources", {})):
        settings_file.save(run.workspace, {key: columns or None for key, columns in found.items()})


def last_catalogue(run: Run) -> Catalogue:
    """A later stage, run alone, does not read the sources again."""
    return Catalogues(run.engine.shards).current() or ingest_step(run)


@workspace_flow("ingest")
def ingest(workspace: str, force: bool = False, settings: dict[str, Any] | None = None) -> Summary:
    """Reads the review and product files into shards."""
    run = Run(workspace, settings)
    ingest_step(run, force)
    return run.finish()
