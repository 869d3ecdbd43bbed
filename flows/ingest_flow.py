"""The ingest flow."""

from typing import Any

from flows.run import Run, step, workspace_flow
from flows.summary import Summary
from pipelines.catalogue import Catalogue, Catalogues
from pipelines.stages import ingest as stage


@step("ingest")
def ingest_step(run: Run, force: bool = False) -> Catalogue:
    catalogue = stage.ingest(run.workspace, run.settings.sources, run.settings.shards, force)
    contents = catalogue.contents
    run.summary.counts |= {
        "rows_read": contents.rows_read,
        "rows_rejected": sum(contents.rejects.values()),
        "products": sum(part.rows for part in contents.products),
    }
    if contents.rejects:
        kinds = "; ".join(f"{reason}: {rows:,}" for reason, rows in contents.rejects.items())
        run.summary.notes.append(f"Rows for the table rejects: {kinds}.")
    for warning in contents.warnings:
        run.warn(warning)
    return catalogue


def last_catalogue(run: Run) -> Catalogue:
    """A later stage, run alone, does not read the sources again."""
    return Catalogues(run.engine.shards).current() or ingest_step(run)


@workspace_flow("ingest")
def ingest(workspace: str, force: bool = False, settings: dict[str, Any] | None = None) -> Summary:
    """Reads the review and product files into shards."""
    run = Run(workspace, settings)
    ingest_step(run, force)
    return run.finish()
