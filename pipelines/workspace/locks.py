"""Locks a workspace: any number of runs may share it, and cleaning needs it exclusively."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from model.progress import log
from pipelines.workspace.workspace import Workspace

# A run that cleans must upgrade the lock that it holds, since a second lock would wait for the first.
_held: dict[Path, IO[bytes]] = {}


@contextmanager
def shared_lock(workspace: Workspace) -> Iterator[None]:
    """Holds a shared lock on the workspace, waiting for any cleaning to end. Calls may nest."""
    if workspace.root in _held:
        yield
        return
    workspace.locks.mkdir(parents=True, exist_ok=True)
    with (workspace.locks / "presence.lock").open("ab+") as file:
        _acquire(file, fcntl.LOCK_SH, "Waiting for the workspace to be cleaned")
        _held[workspace.root] = file
        try:
            yield
        finally:
            del _held[workspace.root]


@contextmanager
def exclusive_lock(workspace: Workspace, wait: bool) -> Iterator[bool]:
    """Locks the workspace exclusively and yields True. Without `wait`, yields False if another run holds it."""
    with shared_lock(workspace):
        file = _held[workspace.root]
        try:
            yield _acquire(file, fcntl.LOCK_EX, "Waiting for the runs in this workspace to finish" if wait else None)
        finally:
            fcntl.flock(file, fcntl.LOCK_SH)


def _acquire(file: IO[bytes], kind: int, waiting: str | None) -> bool:
    """Takes the lock and returns True. If it is busy, logs `waiting` and blocks, or returns False if that is None."""
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        if waiting is None:
            return False
        log.info("%s", waiting)
        fcntl.flock(file, kind)
    return True
