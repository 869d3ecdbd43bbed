"""Runs a stage's work items and checks that every one has its receipt."""

import os
import pickle
import shutil
import subprocess
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from model.errors import StageError
from model.progress import Progress, log
from pipelines.engine.gpus import has_gpu_driver, local_gpus
from pipelines.engine.local_pool import LocalPool
from pipelines.engine.process_group import process_group, python_module
from pipelines.engine.settings import EngineSettings
from pipelines.engine.staged_files import STAGED_FILES, StagedFiles
from pipelines.engine.work import Item, Job, Receipt
from pipelines.shards.folder import MANIFEST, Part, ShardFolder
from pipelines.workspace.faults import LEAST_ROOM, no_room
from pipelines.workspace.workspace import Workspace

# Beam's workers take some seconds to start, so less work than this is done without them.
SMALL_JOB_SECONDS = 10
# The local pool takes about a second to start. Less work than this stays in one process, unless the pool is running.
TINY_JOB_SECONDS = 2
JOBS = "jobs"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads() -> int:
    """Returns how many threads to use in the run's own process. It is few, since each holds a bucket in memory."""
    return min(cores(), 4)


class Engine:
    def __init__(self, workspace: Workspace, settings: EngineSettings) -> None:
        # Read when torch loads, here and in the workers. With OpenMP's long default wait, one other busy
        # process on the machine makes torch several times slower.
        os.environ.setdefault("GOMP_SPINCOUNT", "2000")
        self.workspace = workspace
        self.shards = workspace.shard_folder
        self.settings = settings
        self.pool = LocalPool(threads(), cores() // threads())

    def stage_files(self, name: str, root: Path, files: Iterable[Path]) -> StagedFiles:
        """Makes files under `root` available to workers, which may share no disk with this process."""
        files = list(files)
        if self.settings.runner == "local" or not self.shards.url or not files:
            return StagedFiles(root)
        return StagedFiles.send(self.shards / STAGED_FILES / name, root, files)

    @property
    def has_named_workers(self) -> bool:
        """Whether the settings name a cluster or several workers. Then even little work goes to them."""
        return self.settings.runner != "local" or (self.settings.workers or 1) > 1

    def is_worth_starting(self, seconds: float) -> bool:
        """Tells whether so much work for one core goes to Beam. Less is done sooner without it."""
        return seconds > SMALL_JOB_SECONDS

    @property
    def may_use_pool(self) -> bool:
        return self.pool.size > 1 and self.settings.workers != 1

    def is_for_pool(self, seconds: float, device: str) -> bool:
        """Tells whether work that does not go to Beam goes to the local pool. Work that may use a GPU never does."""
        may_use_gpu = "cpu" not in (device, self.settings.device) and has_gpu_driver()
        return self.may_use_pool and not may_use_gpu and (self.pool.is_running or seconds > TINY_JOB_SECONDS)

    def run(
        self,
        stage: str,
        perform: Callable[[Any], Part],
        items: list[Item],
        unit: str,
        per_second: float,
        device: str = "cpu",
    ) -> list[Part]:
        """Performs the items in a Beam pipeline, and returns each item's part, in order.

        `per_second` is a rough speed, by which a small job is kept in one process.
        With `device` auto the work goes to GPUs if there are any, and with cuda it must.
        """
        if not items:
            log.info("%s: no new %s", stage, unit)
            return []
        self.pool.close()  # Beam's workers need its memory.
        rows = sum(item.rows for item in items)
        workers = self.settings.workers or (cores() if rows / per_second > SMALL_JOB_SECONDS else 1)
        if self.settings.device == "cpu":
            device = "cpu"
        is_local = self.settings.runner == "local"
        gpus = tuple(local_gpus(device)) if is_local else ()
        workers = min(workers, len(items), len(gpus) or workers)
        where = "1 Beam worker" if workers == 1 else f"{workers} Beam workers"
        if gpus:
            where += " with a GPU each"
        log.info("%s: %s %s, on %s", stage, f"{rows:,}", unit, where if is_local else self.settings.runner)
        progress = Progress(stage, unit, rows)

        with self.workspace.scratch() as scratch, self.exchange() as receipts:
            job = Job(perform, _dealt(items, workers), workers, receipts, self.settings, device, gpus, scratch)
            (scratch / "job").write_bytes(pickle.dumps(job))
            command = python_module("pipelines.engine.pipeline", str(scratch / "job"))
            environment = {"OMP_NUM_THREADS": str(max(1, cores() // workers)), "no_grpc_proxy": "localhost"}
            parts: dict[int, Part] = {}
            with (scratch / "log").open("wb") as output, process_group(command, environment, output) as process:
                while process.returncode is None:
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(timeout=1)
                    _collect(stage, receipts, parts)
                    progress.reach(sum(items[number].rows for number in parts))
                    # Beam can wait for ever for a worker that could not even write its receipt.
                    if len(parts) < len(items) and shutil.disk_usage(scratch).free < LEAST_ROOM:
                        raise no_room(f"{stage} could not write")
            if len(parts) < len(items):
                tail = "\n".join((scratch / "log").read_text(errors="replace").splitlines()[-5:])
                raise StageError(
                    f"{stage} stopped after {len(parts)} of {len(items)} work items: a Beam process died "
                    f"(status {process.returncode}). If memory ran out, lower engine.workers. "
                    f"Running again is safe. Its last words:\n{tail}"
                )
        return [parts[number] for number in range(len(items))]

    @contextmanager
    def exchange(self) -> Iterator[ShardFolder]:
        """Yields a folder that this process and all workers can reach. It is removed afterwards."""
        folder = self.shards / JOBS / uuid.uuid4().hex
        folder.write_manifest({})
        try:
            yield folder
        finally:
            with suppress(OSError):  # A cluster's worker may still be writing. Cleaning removes what is left.
                (self.shards / JOBS).remove_folder(folder.name)


def _dealt(items: list[Item], workers: int) -> list[tuple[int, Any]]:
    """Numbers the items and orders them so that the workers get even shares.

    Beam assigns items round-robin before it starts. So they are sorted by size, and every second round is reversed.
    """
    by_size = sorted(range(len(items)), key=lambda number: -items[number].rows)
    order = []
    for turn, start in enumerate(range(0, len(items), workers)):
        one_round = by_size[start : start + workers]
        order += one_round[::-1] if turn % 2 else one_round
    return [(number, items[number].what) for number in order]


def _collect(stage: str, receipts: ShardFolder, parts: dict[int, Part]) -> None:
    for name in receipts.sizes().keys() - {MANIFEST, *(f"{number}.json" for number in parts)}:
        if name.endswith(".json"):
            receipt = Receipt.model_validate_json(receipts.read_bytes(name))
            parts[receipt.item] = receipt.checked_part(stage)
