"""Tells people of a failed or flagged night: through Prefect's notification blocks, and in `premise status`."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from prefect import runtime
from prefect.blocks.core import Block
from pydantic import ValidationError

from flows.runtime.last_failure import Failure, clear_failure, note_failure
from flows.settings import settings_file
from flows.settings.settings import NotifySettings
from model.errors import UserError, first_line
from model.progress import log
from pipelines.workspace.workspace import Workspace


def failed(workspace: Workspace, overrides: dict[str, Any], message: str) -> None:
    with suppress(OSError):  # The disk may be what failed.
        failure = Failure(at=datetime.now(UTC).replace(tzinfo=None), flow=str(runtime.flow_run.flow_name), why=message)
        note_failure(workspace, failure)
    _notify(workspace, overrides, "failed", message)


def ended(workspace: Workspace, overrides: dict[str, Any], flags: list[str]) -> None:
    clear_failure(workspace, str(runtime.flow_run.flow_name))
    if flags:
        _notify(workspace, overrides, "is flagged", "\n".join(flags))


def _notify(workspace: Workspace, overrides: dict[str, Any], outcome: str, message: str) -> None:
    subject = f"premise-rank: {runtime.flow_run.flow_name} {outcome}"
    body = f"{message}\n\nWorkspace {workspace.root}, flow run {runtime.flow_run.id}"
    for name in _blocks(workspace, overrides):
        try:
            block: Any = Block.load(name)
            with block.raise_on_failure():
                block.notify(body, subject=subject)
        except Exception as error:  # Each kind of block has errors of its own, and none may hide the night's.
            log.warning(
                "Could not notify through %s (%s). `prefect block ls` lists the blocks.", name, first_line(error)
            )


def _blocks(workspace: Workspace, overrides: dict[str, Any]) -> tuple[str, ...]:
    """Returns notify.blocks even if another setting is invalid, since that may be the very failure to report."""
    with suppress(UserError):
        return settings_file.load(workspace, overrides).notify.blocks
    with suppress(UserError, ValidationError):
        return NotifySettings.model_validate(settings_file.saved(workspace).get("notify", {})).blocks
    return ()
