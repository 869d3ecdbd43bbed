"""Times a command, and finds the peak memory of its own process and of all its processes together.

python benchmarks/whole_run.py premise rank REVIEWS --workspace NEW_FOLDER
"""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import IO

import psutil

BEAM = "pipelines.engine.beam_pipeline"
SECONDS_BETWEEN_LOOKS = 0.1
# Adding up the memory of all processes takes a little of the machine.
LOOKS_BETWEEN_SUMS = 20


@dataclass
class Cost:
    status: int = 0
    seconds: float = 0
    peak_bytes: int = 0  # of all processes together
    own_peak_bytes: int = 0  # resident
    beam_seconds: float = 0  # during which a local Beam job was running


def measure(command: list[str], output: IO[str], with_memory: bool = True) -> Cost:
    """Short commands are better timed without the memory, and then have no `beam_seconds` either."""
    cost, ended = Cost(), threading.Event()
    started = time.monotonic()
    with subprocess.Popen(command, stdout=output) as run:
        if with_memory:
            threading.Thread(target=_watch, args=(psutil.Process(run.pid), cost, ended), daemon=True).start()
    cost.status, cost.seconds = run.returncode, time.monotonic() - started
    ended.set()
    return cost


def _watch(root: psutil.Process, cost: Cost, ended: threading.Event) -> None:
    looked = time.monotonic()
    for look in count():
        with suppress(psutil.Error):
            cost.own_peak_bytes = max(cost.own_peak_bytes, root.memory_info().rss)
            if any(BEAM in child.cmdline() for child in root.children()):
                cost.beam_seconds += time.monotonic() - looked
        looked = time.monotonic()
        if look % LOOKS_BETWEEN_SUMS == 0:
            cost.peak_bytes = max(cost.peak_bytes, _memory_of(root))
        if ended.wait(SECONDS_BETWEEN_LOOKS):
            return


def _memory_of(root: psutil.Process) -> int:
    """Proportional set size where the system gives it, so that shared libraries count once."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
    return total


if __name__ == "__main__":
    cost = measure(sys.argv[1:], sys.stdout)
    own, together = (f"{size / 2**30:.2f} GiB" for size in (cost.own_peak_bytes, cost.peak_bytes))
    print(f"{cost.seconds:.0f} s, at most {own} in its own process and {together} in all")
    sys.exit(cost.status)
