"""The note of the last failed run, which `premise status` shows until a later run succeeds."""

from datetime import datetime

from pydantic import BaseModel

from pipelines.workspace import atomic
from pipelines.workspace.workspace import Workspace

FILE = "last-failure.json"
DELIVERY_FAILED = "The delivery failed"


class Failure(BaseModel):
    at: datetime
    flow: str
    why: str


def note_failure(workspace: Workspace, failure: Failure) -> None:
    atomic.write_text(workspace.notes / FILE, failure.model_dump_json())


def last_failure(workspace: Workspace) -> Failure | None:
    note = workspace.notes / FILE
    return Failure.model_validate_json(note.read_bytes()) if note.exists() else None


def clear_failure(workspace: Workspace, succeeded_flow: str) -> None:
    """Removes the note. A backfill or a delivery that succeeds says nothing about a night that failed before that."""
    failure = last_failure(workspace) if succeeded_flow in ("backfill", "deliver") else None
    if failure and succeeded_flow == "backfill" and failure.flow != "backfill":
        return
    if failure and succeeded_flow == "deliver" and not failure.why.startswith(DELIVERY_FAILED):
        return
    (workspace.notes / FILE).unlink(missing_ok=True)
