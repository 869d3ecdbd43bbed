"""Runs a command in a process group that ends when its parent says so or dies, even by kill -9.

The group's leader is this module. It watches a pipe whose other end only the parent holds.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO

GRACE_SECONDS = 15


def python_module(name: str, *arguments: str) -> list[str]:
    """Returns the command that runs a module with this Python."""
    # -P, or a model.py in the user's current folder would hide our package of that name.
    return [sys.executable, "-P", "-m", name, *arguments]


@contextmanager
def process_group(
    command: list[str], environment: Mapping[str, str], output: IO[bytes] | IO[str]
) -> Iterator[subprocess.Popen[bytes]]:
    """Starts the command and yields the group's leader. Leaving the block ends every process in the group."""
    leader = subprocess.Popen(
        python_module(__name__, *command),
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=output,
        env={**os.environ, **environment},
        start_new_session=True,
    )
    try:
        yield leader
    finally:
        leader.communicate()  # Closes the pipe, then waits.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader.pid, signal.SIGKILL)


def _lead(command: list[str]) -> None:
    """Runs as the group's leader: starts the command, and ends the group when the parent's pipe closes."""
    signal.signal(signal.SIGTERM, lambda *_: None)
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    released = threading.Event()

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        released.set()
        os.killpg(0, signal.SIGTERM)
        threading.Timer(GRACE_SECONDS, os.killpg, (0, signal.SIGKILL)).start()

    threading.Thread(target=end_with_parent, daemon=True).start()
    status = child.wait()
    if released.is_set():
        os.killpg(0, signal.SIGKILL)
    os._exit(status if status >= 0 else 128 - status)


if __name__ == "__main__":
    _lead(sys.argv[1:])
