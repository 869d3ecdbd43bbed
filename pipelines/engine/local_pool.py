"""A few processes of this machine, for work that is too little to start Beam for and too much for one core.

They serve one stage after another, so they load their libraries and the model once.
"""

import os
import pickle
import subprocess
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, cast

from model.errors import StageError
from pipelines.engine.process_group import python_module
from pipelines.engine.work import Receipt
from pipelines.shards.folder import Part

Process = subprocess.Popen[bytes]


class LocalPool:
    """It starts with its first work, at the latest. It ends with `close`, or else with the process that started it."""

    def __init__(self, size: int, threads_of_each: int) -> None:
        self.size = size
        self._environment = {"OMP_NUM_THREADS": str(threads_of_each)}
        self._processes: list[Process] = []
        weakref.finalize(self, _end, self._processes)

    @property
    def is_running(self) -> bool:
        return bool(self._processes)

    def map(self, stage: str, perform: Callable[[Any], Part], tasks: Sequence[Any]) -> Iterator[Part]:
        """Yields each task's part, in order. After an error, the processes are ended."""
        self.start()
        idle: SimpleQueue[Process] = SimpleQueue()
        for process in self._processes:
            idle.put(process)

        def part_of(task: Any) -> Part:
            process = idle.get()
            try:
                return _asked(stage, process, perform, task).checked_part(stage)
            finally:
                idle.put(process)

        with ThreadPoolExecutor(self.size) as senders:
            try:
                yield from senders.map(part_of, tasks)
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        _end(self._processes)

    def start(self, *modules: str, most: int | None = None) -> None:
        """Returns at once. The new processes import the `modules` while they wait for work."""
        command = python_module("pipelines.engine.pool_worker", *modules)
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        while len(self._processes) < min(self.size, most or self.size):
            self._processes.append(subprocess.Popen(command, env=os.environ | self._environment, **pipes))


def _asked(stage: str, process: Process, perform: Callable[[Any], Part], task: Any) -> Receipt:
    requests, answers = cast(tuple[IO[bytes], IO[bytes]], (process.stdin, process.stdout))
    with suppress(BrokenPipeError):
        # Pickled twice, so that the worker can receive it without importing what it needs.
        pickle.dump(pickle.dumps((perform, task)), requests)
        requests.flush()
    if answer := answers.readline():
        return Receipt.model_validate_json(answer)
    raise StageError(
        f"{stage} stopped: a worker process died (status {process.wait()}). "
        "If memory ran out, set engine.workers = 1. Running again is safe."
    )


def _end(processes: list[Process]) -> None:
    """A part appears whole or not at all, so a worker may be killed at any moment."""
    for process in processes:
        process.kill()
    while processes:
        with suppress(BrokenPipeError), processes.pop():
            pass  # Leaving the block closes its pipes, and waits for it.
