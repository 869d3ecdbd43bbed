"""How well photos keep a GPU fed: batches against one photo at a time, from the file to the result."""

import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

TARGET_SPEEDUP, TARGET_BUSY = 8, 80
PHOTOS_IN_A_CALL = 512
SECONDS = 6.0
# The driver reports on up to the last second.
SECONDS_TO_SETTLE, SECONDS_BETWEEN_SAMPLES = 1.0, 0.2


def feeding(read: Callable[[Sequence[Path]], object], photos: Sequence[Path], gpu: str | None) -> Iterator[str]:
    """`gpu` is its id for nvidia-smi. Without one, a few photos are read once, and no target is judged."""
    many = [*photos] * (PHOTOS_IN_A_CALL // len(photos)) if gpu else photos[:4]
    few, seconds = many[: len(photos)], SECONDS if gpu else 0

    def singly() -> None:
        for photo in few:
            read([photo])

    if gpu:  # Each shape of batch has kernels of its own to load.
        singly()
        read(many)
    single_rate = len(few) * _calls_a_second(singly, seconds)
    done = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        sampling = thread.submit(_busy, gpu, done) if gpu else None
        try:
            rate = len(many) * _calls_a_second(partial(read, many), seconds)
        finally:
            done.set()
    speedup = rate / single_rate
    rates = f"{rate:,.1f} photos a second, and {single_rate:,.1f} one at a time: {speedup:.1f} times"
    if sampling is None:
        yield f"On the CPU, {rates}"
        return
    yield f"{rates}. The target of {TARGET_SPEEDUP} is {'met' if speedup >= TARGET_SPEEDUP else 'missed'}"
    if (busy := sampling.result()) is None:
        yield "How busy the GPU was is not known, since nvidia-smi gave no figure"
    else:
        verdict = "met" if busy >= TARGET_BUSY else "missed"
        yield f"The GPU was busy {busy:.0f}% of the time. The target of {TARGET_BUSY}% is {verdict}"


def _calls_a_second(work: Callable[[], object], least_seconds: float) -> float:
    started, calls = time.perf_counter(), 0
    while not calls or time.perf_counter() - started < least_seconds:
        work()
        calls += 1
    return calls / (time.perf_counter() - started)


def _busy(gpu: str, done: threading.Event) -> float | None:
    """Returns the percentage of the time in which a kernel ran, of any program. torch would need pynvml to tell."""
    command = ["nvidia-smi", f"--id={gpu}", "--query-gpu=utilization.gpu", "--format=csv,noheader,nounits"]
    samples: list[float] = []
    while not done.wait(SECONDS_BETWEEN_SAMPLES if samples else SECONDS_TO_SETTLE):
        try:
            samples.append(float(subprocess.run(command, capture_output=True, check=True, timeout=10).stdout))
        except (OSError, ValueError, subprocess.SubprocessError):
            return None
    return sum(samples) / len(samples) if samples else None
