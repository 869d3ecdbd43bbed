"""Runs that ended without saying so. They are announced once, and marked as crashed in Prefect."""

import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.exceptions import ObjectNotFound
from prefect.states import Crashed

from flows.runtime import alerts
from flows.runtime.automations import SILENT
from flows.runtime.last_failure import KILLED
from flows.settings.settings import NIGHTLY
from model.progress import log
from pipelines.workspace.running import NotedRun, dead_runs, forget, is_alive
from pipelines.workspace.workspace import Workspace

UNFINISHED = ["PENDING", "RUNNING", "CANCELLING"]
ENDING_SECONDS = 10


def settle_dead_runs(workspace: Workspace, overrides: dict[str, Any]) -> None:
    """Settles the runs that left their note behind, and whose hook nobody was left to call, as after a reboot."""
    for run in dead_runs(workspace):
        if forget(workspace, run):
            _settle(workspace, overrides, run)


def settle_runs_without_process(workspace: Workspace, overrides: dict[str, Any], patience: timedelta) -> None:
    """Settles the nights that Prefect has believed to be at work for `patience`, and that have no process.

    A run that died while it was starting has left no note, and holds the deployment's concurrency slot all the same.
    """
    client: Any
    with get_client(sync_client=True) as client:
        unfinished = client.read_flow_runs(
            deployment_filter=DeploymentFilter.model_validate({"name": {"any_": [NIGHTLY]}}),
            flow_run_filter=FlowRunFilter.model_validate({"state": {"type": {"any_": UNFINISHED}}}),
        )
    for found in unfinished:
        run = NotedRun(str(found.id), NIGHTLY)
        is_ours = found.parameters.get("workspace") == str(workspace.root)
        is_due = is_ours and datetime.now(UTC) - found.state.timestamp >= patience
        if is_due and not is_alive(workspace, run) and not _ends_soon(found.id, patience):
            forget(workspace, run)
            _settle(workspace, overrides, run)


def _ends_soon(run_id: UUID, patience: timedelta) -> bool:
    """A run that ends well is without its note for a moment before Prefect hears of it."""
    time.sleep(min(patience.total_seconds(), ENDING_SECONDS))
    client: Any
    with get_client(sync_client=True) as client:
        return client.read_flow_run(run_id).state.is_final()


def _settle(workspace: Workspace, overrides: dict[str, Any], run: NotedRun) -> None:
    log.warning("The run %s of %s did not finish. %s", run.id, run.flow, KILLED)
    is_announced = False
    client: Any
    # The run may have been on another server.
    with get_client(sync_client=True) as client, suppress(ObjectNotFound, ValueError):
        state = client.read_flow_run(UUID(run.id)).state
        is_announced = state.message == SILENT  # by the automation
        if not state.is_final():
            client.set_flow_run_state(run.id, Crashed(message=KILLED), force=True)  # This frees its concurrency slot.
    alerts.stopped(workspace, overrides, run, KILLED, is_announced=is_announced)
