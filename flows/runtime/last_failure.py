"""The note of the last failed run, which `premise status` shows until a later run succeeds."""

from contextlib import suppress
from datetime import UTC, datetime

from pydantic import BaseModel, ValidationError

from pipelines.workspace import atomic
from pipelines.workspace.running import dead_runs
from pipelines.workspace.workspace import Workspace

FILE = "last-failure.json"
DELIVERY_FAILED = "The delivery failed"
KILLED = "It was stopped or killed, or its machine went down. Running again is safe."
ANNOUNCED_FLOWS = ("nightly-rank", "publish", "deliver", "backfill")


class Failure(BaseModel):
    at: datetime
    flow: str
    why: str
    run_id: str | None = None
    is_announced: bool = True  # False if no notification block could be reached


def note_failure(workspace: Workspace, failure: Failure) -> None:
    atomic.write_text(workspace.notes / FILE, failure.model_dump_json())


def last_failure(workspace: Workspace) -> Failure | None:
    with suppress(FileNotFoundError, ValidationError):
        return Failure.model_validate_json((workspace.notes / FILE).read_bytes())
    return None


def standing_failure(workspace: Workspace) -> Failure | None:
    """Returns the last failure, or that of a killed run which nothing has noticed yet, timed from its beginning."""
    for run in dead_runs(workspace):
        with suppress(FileNotFoundError):
            if run.flow in ANNOUNCED_FLOWS:
                began = datetime.fromtimestamp(run.note(workspace).stat().st_mtime, UTC).replace(tzinfo=None)
                return Failure(at=began, flow=run.flow, why=KILLED, run_id=run.id, is_announced=False)
    return last_failure(workspace)


def clear_failure(workspace: Workspace, succeeded_flow: str) -> None:
    """Removes the note. A backfill or a delivery that succeeds says nothing about a night that failed before that."""
    failure = last_failure(workspace) if succeeded_flow in ("backfill", "deliver") else None
    if failure and succeeded_flow == "backfill" and failure.flow != "backfill":
        return
    if failure and succeeded_flow == "deliver" and not failure.why.startswith(DELIVERY_FAILED):
        return
    (workspace.notes / FILE).unlink(missing_ok=True)
