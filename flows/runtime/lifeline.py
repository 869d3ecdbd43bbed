"""Ends a worker's runs with the command that started the worker, even if that command is killed.

Prefect starts each run in a session of its own, which outlives a worker that is killed. So the command holds a lock,
and each run waits for that lock in a thread.
"""

import fcntl
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

VARIABLE = "PREMISE_LIFELINE"
HELD_BY_COMMAND = "command.lock"
HELD_BY_RUNS = "runs.lock"
# For a run that has outlived its worker to tell Prefect and to send its alert.
GRACE_SECONDS = 20


@contextmanager
def lifeline() -> Iterator[dict[str, str]]:
    """Yields the environment for a worker. Leaving the block stops the worker's runs, and waits for them."""
    with tempfile.TemporaryDirectory(prefix="premise-lifeline-") as folder:
        try:
            with FileLock(Path(folder, HELD_BY_COMMAND)):
                yield {VARIABLE: folder}
        finally:
            with suppress(Timeout), FileLock(Path(folder, HELD_BY_RUNS), timeout=GRACE_SECONDS + 1):
                pass


def follow_lifeline() -> None:
    """Call it in a run. It does nothing unless `premise up` or `premise worker` started the run."""
    if folder := os.environ.pop(VARIABLE, None):
        threading.Thread(target=_stop_with_command, args=(Path(folder),), daemon=True).start()


def _stop_with_command(folder: Path) -> None:
    with ExitStack() as held:
        with suppress(FileNotFoundError):  # Then the command has ended already.
            for name in (HELD_BY_RUNS, HELD_BY_COMMAND):
                fcntl.flock(held.enter_context((folder / name).open("ab+")), fcntl.LOCK_SH)
        # The worker read this output and is gone. A broken pipe would end the run before it had told anyone.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for stream in (sys.stdout, sys.stderr):
            os.dup2(nowhere, stream.fileno())
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os._exit(1)
