"""Runs a flow from the command line, here and now."""

import os
import tempfile
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from flows.runtime.decorators import flow_named
from flows.runtime.direct_runs import run_directly
from flows.runtime.server import prefect_api, use_workspaces_home
from flows.runtime.summary import Summary
from flows.settings import settings_file
from flows.settings.date_range import require_near
from flows.settings.new_sources import NewSources, source_changes
from flows.settings.settings import POOL, Settings
from model.errors import UserError
from pipelines.connections import urls
from pipelines.sources.discovery import find_sources
from pipelines.workspace.running import dead_runs
from pipelines.workspace.workspace import Workspace


def checked_sources(
    workspace: Workspace, options: Mapping[str, Any], model: Path | None, overrides: dict[str, Any]
) -> NewSources:
    """Checks that the named files exist, and only then makes the workspace. The flow reads and saves them."""
    changes = source_changes(workspace, options)
    sources = settings_file.load(workspace, changes | overrides).sources
    # Only what is on this disk is looked for. The flow retries what needs a network.
    local = [address for address in sources.reviews if not urls.scheme_of(address)]
    if local == sources.reviews and not urls.scheme_of(sources.products or ""):
        with tempfile.TemporaryDirectory() as scratch:
            find_sources(sources, workspace.root, Path(scratch))
    settings_file.create(workspace)
    return NewSources(changes=changes, model_from=str(model.resolve()) if model else None)


def launch(
    name: str, workspace: Workspace, overrides: dict[str, Any], needs_sources: bool = True, **parameters: Any
) -> Summary:
    # A mistake that can be seen at once should not wait for a server to start.
    if as_of := parameters.get("as_of"):
        require_near(as_of, datetime.now(UTC).date())
    save = parameters.get("save")
    settings = settings_file.load(workspace, save.changes | overrides if save else overrides)
    if not settings.sources.reviews and needs_sources:
        raise UserError(f"{workspace.root} has no review files yet. Name them once: premise rank REVIEWS...")
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    parameters = {"workspace": str(workspace.root), "settings": overrides or None, **parameters}
    if not _needs_server(workspace, settings):
        use_workspaces_home(workspace)
        return run_directly(name, parameters)

    with prefect_api(workspace):
        from prefect.events.worker import EventsWorker
        from prefect.exceptions import FailedRun
        from prefect.logging.handlers import APILogWorker

        from flows.runtime.served_runs import as_flow

        try:
            return as_flow(flow_named(name))(**parameters)
        except FailedRun as failure:
            raise UserError(str(failure)) from failure
        finally:
            # Both send in the background, and our server is about to stop.
            APILogWorker.drain_all()
            EventsWorker.drain_all()


def _needs_server(workspace: Workspace, settings: Settings) -> bool:
    """Blocks and work pools lie in a server, and a run that died may hold a slot in one."""
    passwords = [one.password_block for one in (settings.export, *settings.export.also.values())]
    has_blocks = settings.notify.blocks or settings.sources.password_block or any(passwords)
    has_pools = any(pool != POOL for _, pool in settings.pools)
    return bool(os.environ.get("PREFECT_API_URL") or has_blocks or has_pools or dead_runs(workspace))
