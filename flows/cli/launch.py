"""Runs a flow from the command line, here and now."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from flows.runtime.recovery import with_retries
from flows.runtime.server import prefect_api
from flows.runtime.summary import Summary
from flows.settings import settings_file
from model.errors import UserError
from model.progress import log
from pipelines.catalogue.ingest import ingest
from pipelines.registry.models import Models
from pipelines.sources.discovery import find_sources
from pipelines.workspace.locks import shared_lock
from pipelines.workspace.workspace import Workspace

DEMO_PRESET = "tiny"


def with_sources(workspace: Workspace, sources: Mapping[str, Any]) -> dict[str, Any]:
    """The changes to premise.toml that these source options bring, with what they make out of date."""
    saved = settings_file.saved(workspace)
    outdated = ["sources.recognised", "sources.products_recognised"] if sources else []
    if saved.get("sources", {}).get("synthetic") and "sources.reviews" in sources:
        outdated += ["sources.synthetic", "sources.products"]
        outdated += ["preset"] if saved.get("preset") == DEMO_PRESET else []
    return dict.fromkeys(outdated) | dict(sources)


def remember(workspace: Workspace, sources: Mapping[str, Any], model: Path | None, overrides: dict[str, Any]) -> None:
    """Saves the files, mapping and model only once they have been read, so that a typo cannot break the night."""
    changes = with_sources(workspace, sources)
    settings = settings_file.load(workspace, changes | overrides)
    find_sources(settings.sources, workspace.root)
    settings_file.create(workspace)
    with shared_lock(workspace):
        if model is not None:
            adopted = Models(workspace).adopt(model)
            changes |= {"ranker": "auto", "model.pinned": adopted.id, "model.copied_from": str(model.resolve())}
        read = partial(ingest, Workspace(workspace.root, settings.shards.url), settings.sources, settings.shards)
        for note in with_retries(read, settings.retry).contents.notes:
            log.info("%s", note)
        settings_file.save(workspace, changes)


def launch(
    name: str, workspace: Workspace, overrides: dict[str, Any], needs_sources: bool = True, **parameters: Any
) -> Summary:
    # Mistakes that can be seen at once should not wait for a server to start.
    if not settings_file.load(workspace, overrides).sources.reviews and needs_sources:
        raise UserError(f"{workspace.root} has no review files yet. Name them once: premise rank REVIEWS...")
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    with prefect_api(workspace):
        from prefect.events.worker import EventsWorker
        from prefect.exceptions import FailedRun
        from prefect.logging.handlers import APILogWorker

        from flows.cli.deployments import FLOWS
        from flows.compare_flow import compare

        try:
            flow = compare if name == compare.name else FLOWS[name]
            return flow(workspace=str(workspace.root), settings=overrides or None, **parameters)
        except FailedRun as failure:
            raise UserError(str(failure)) from failure
        finally:
            # Both send in the background, and our server is about to stop.
            APILogWorker.drain_all()
            EventsWorker.drain_all()
