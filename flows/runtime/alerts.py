"""Tells people of a night that went wrong: through Prefect's notification blocks, and in `premise status`."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from pydantic import ValidationError

from flows.runtime.last_failure import ANNOUNCED_FLOWS, Failure, clear_failure, last_failure, note_failure
from flows.settings import settings_file
from flows.settings.settings import NotifySettings
from model.errors import UserError, first_line
from model.progress import log
from pipelines.workspace.running import NotedRun, forget
from pipelines.workspace.workspace import Workspace


def failed(
    workspace: Workspace,
    overrides: dict[str, Any],
    run: NotedRun,
    why: str,
    outcome: str = "failed",
    is_announced: bool = False,
) -> None:
    failure = Failure(at=datetime.now(UTC).replace(tzinfo=None), flow=run.flow, why=why, run_id=run.id)
    _note(workspace, failure)
    if not is_announced and not notify(workspace, overrides, run, outcome, why):
        _note(workspace, failure.model_copy(update={"is_announced": False}))


def stopped(
    workspace: Workspace,
    overrides: dict[str, Any],
    run: NotedRun,
    why: str,
    outcome: str = "crashed",
    is_announced: bool = False,
) -> None:
    """Tells of a run that did not reach its end, unless that has been done."""
    forget(workspace, run)
    failure = last_failure(workspace)
    if run.flow in ANNOUNCED_FLOWS and not (failure and failure.run_id == run.id):
        failed(workspace, overrides, run, why, outcome, is_announced)


def repeat_unsent_alert(workspace: Workspace, overrides: dict[str, Any]) -> None:
    """Just after a reboot, the network may not be up yet."""
    failure = last_failure(workspace)
    if failure is None or failure.is_announced:
        return
    is_sent = notify(workspace, overrides, NotedRun(str(failure.run_id), failure.flow), "failed", failure.why)
    if is_sent and last_failure(workspace) == failure:
        _note(workspace, failure.model_copy(update={"is_announced": True}))


def _note(workspace: Workspace, failure: Failure) -> None:
    with suppress(OSError):  # The disk may be what failed.
        note_failure(workspace, failure)


def ended(workspace: Workspace, overrides: dict[str, Any], run: NotedRun, flags: list[str]) -> None:
    clear_failure(workspace, run.flow)
    if flags:
        notify(workspace, overrides, run, "is flagged", "\n".join(flags))


def notify(workspace: Workspace, overrides: dict[str, Any], run: NotedRun, outcome: str, message: str) -> bool:
    """Returns False if there are blocks and none was reached."""
    subject = f"premise-rank: {run.flow} {outcome}"
    body = f"{message}\n\nWorkspace {workspace.root}, flow run {run.id}"
    names = _blocks(workspace, overrides)
    is_reached = not names
    for name in names:
        from prefect.blocks.core import Block

        try:
            block: Any = Block.load(name)
            with block.raise_on_failure():
                block.notify(body, subject=subject)
            is_reached = True
        except Exception as error:  # Each kind of block has errors of its own, and none may hide the night's.
            log.warning(
                "Could not notify through %s (%s). `prefect block ls` lists the blocks.", name, first_line(error)
            )
    return is_reached


def _blocks(workspace: Workspace, overrides: dict[str, Any]) -> tuple[str, ...]:
    """Returns notify.blocks even if another setting is invalid, since that may be the very failure to report."""
    with suppress(UserError):
        return settings_file.load(workspace, overrides).notify.blocks
    with suppress(UserError, ValidationError, AttributeError):
        return NotifySettings(blocks=settings_file.saved(workspace).get("notify", {}).get("blocks", ())).blocks
    return ()
