"""Times a command and finds the peak memory of all its processes together.

python benchmarks/whole_run.py premise rank REVIEWS --workspace NEW_FOLDER
"""

import subprocess
import sys
import time
from contextlib import suppress
from typing import IO

import psutil


def memory_of(root: psutil.Process) -> int:
    """Proportional set size where the system gives it, so that shared libraries count once."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
    return total


def measure(command: list[str], output: IO[str]) -> tuple[int, float, int]:
    """Its exit status, seconds and peak bytes."""
    started, peak = time.monotonic(), 0
    with subprocess.Popen(command, stdout=output) as run:
        root = psutil.Process(run.pid)
        while run.returncode is None:
            peak = max(peak, memory_of(root))
            with suppress(subprocess.TimeoutExpired):
                run.wait(timeout=1)
    return run.returncode, time.monotonic() - started, peak


if __name__ == "__main__":
    status, seconds, peak = measure(sys.argv[1:], sys.stdout)
    print(f"{seconds:.0f} s, at most {peak / 2**30:.2f} GiB in all processes")
    sys.exit(status)
