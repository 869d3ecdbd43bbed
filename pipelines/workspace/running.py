"""Which runs are alive. Each holds a lock on a note of its own, and the system frees the lock however the run ends.

A note whose lock is free was therefore left by a run that was killed, or whose machine went down.
"""

import fcntl
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pipelines.workspace.workspace import Workspace

PREFIX = "running"


class NotedRun(NamedTuple):
    id: str
    flow: str

    def note(self, workspace: Workspace) -> Path:
        return workspace.notes / f"{PREFIX}.{self.flow}.{self.id}"


@contextmanager
def running(workspace: Workspace, run: NotedRun) -> Iterator[None]:
    """Marks the run as alive. Only a signal or a kill leaves the note behind."""
    workspace.notes.mkdir(parents=True, exist_ok=True)
    note = run.note(workspace)
    # Locked before it gets its name, or it would look dead for a moment.
    draft = note.with_name(f".{uuid.uuid4().hex}")
    with draft.open("wb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        draft.replace(note)
        try:
            yield
        except Exception:
            note.unlink(missing_ok=True)
            raise
        note.unlink(missing_ok=True)


def is_alive(workspace: Workspace, run: NotedRun) -> bool:
    with suppress(FileNotFoundError), run.note(workspace).open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def dead_runs(workspace: Workspace) -> list[NotedRun]:
    names = (note.name.split(".") for note in workspace.notes.glob(f"{PREFIX}.*.*"))
    runs = [NotedRun(id=name[2], flow=name[1]) for name in names]
    # A run that ends well removes its note before it lets go of the lock.
    return [run for run in runs if not is_alive(workspace, run) and run.note(workspace).exists()]


def forget(workspace: Workspace, run: NotedRun) -> bool:
    """Removes the run's note. Of several callers, only one gets True."""
    try:
        run.note(workspace).unlink()
    except FileNotFoundError:
        return False
    return True
