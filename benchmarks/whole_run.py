"""Times a command and finds the peak memory of all its processes together.

python benchmarks/whole_run.py premise rank REVIEWS --workspace NEW_FOLDER
"""

import subprocess
import sys
import time
from contextlib import suppress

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


def main(command: list[str]) -> int:
    started, peak = time.monotonic(), 0
    with subprocess.Popen(command) as run:
        root = psutil.Process(run.pid)
        while run.returncode is None:
            peak = max(peak, memory_of(root))
            with suppress(subprocess.TimeoutExpired):
                run.wait(timeout=1)
    print(f"{time.monotonic() - started:.0f} s, at most {peak / 2**30:.2f} GiB in all processes")
    return run.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
