"""`Engine`, the only place that chooses how work runs: on Beam's workers, or on threads of this process."""

import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from contextvars import copy_context
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter
from threadpoolctl import threadpool_limits

from model.progress import Progress, log
from pipelines.engine.beam_job import run_on_beam
from pipelines.engine.caches import forget
from pipelines.engine.dask_cluster import threads_of_cluster
from pipelines.engine.gpus import has_used_gpu, local_gpus
from pipelines.engine.handover import HandOver, handed_over
from pipelines.engine.settings import EngineSettings
from pipelines.engine.staged_files import STAGED_FILES, StagedFiles
from pipelines.engine.work import Cost, Item, Job, Packed, Perform
from pipelines.shards.folder import Part, ShardFolder
from pipelines.workspace.workspace import Workspace

# Beam's workers take some seconds to start, so less work than this is done sooner without them.
SMALL_JOB_SECONDS = 10
# Dask's are running already.
SMALL_JOB_SECONDS_ON_DASK = 3
# An encoder keeps every core busy by itself, and the workers of each job would load it again. So it stays in this
# process until a run has had so much work for Beam that this no longer counts.
SMALL_RUN_SECONDS = 600
JOBS = "jobs"

R = TypeVar("R")
_json_of: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads() -> int:
    """Returns how many threads to use in the run's own process. It is few, since each holds a bucket in memory."""
    return min(cores(), 4)


def _free_gpu_memory() -> None:
    """Gives back all but CUDA's own context. Where this process has used no GPU, its models stay loaded."""
    if has_used_gpu():
        forget()


def _packed(perform: Callable[[Any], Any], kind: Any, what: Any) -> bytes:
    result = perform(what)
    return result if kind is bytes else _json_of(kind).dump_json(_json_of(kind).validate_python(result))


class Engine:
    def __init__(self, workspace: Workspace, settings: EngineSettings, to_encoders: HandOver | None = None) -> None:
        """With `to_encoders`, another run does all work for an encoder."""
        # Read when torch loads, here and in the workers. With OpenMP's long default wait, one other busy
        # process on the machine makes torch several times slower.
        os.environ.setdefault("GOMP_SPINCOUNT", "2000")
        self.workspace = workspace
        self.shards = workspace.shard_folder
        self.settings = settings
        self._to_encoders = to_encoders
        self._seconds_on_beam = 0.0

    def map(self, stage: str, perform: Perform, items: list[Item], unit: str, cost: Cost) -> list[Part]:
        """As `results`, for items that return the parts that they wrote."""
        return [part for parts in self.results(stage, perform, items, unit, cost, list[Part]) for part in parts]

    def results(
        self, stage: str, perform: Callable[[Any], R], items: list[Item], unit: str, cost: Cost, kind: type[R]
    ) -> list[R]:
        """Performs each item, and returns their results in order.

        `perform` and the items must pickle, and `perform` must be safe on several threads at once. A result comes back
        through the shards, so it is never a pickle: its `kind` is bytes, or one that pydantic can write as JSON.
        """
        found: list[Any] = self.run(stage, partial(_packed, perform, kind), items, unit, cost)
        return found if kind is bytes else list(map(_json_of(kind).validate_json, found))

    def run(self, stage: str, perform: Packed, items: list[Item], unit: str, cost: Cost) -> list[bytes]:
        if not items:
            log.info("%s: no %s", stage, unit)
            return []
        if cost.is_encoding and self._to_encoders:
            _free_gpu_memory()
            return handed_over(self.workspace, (stage, perform, items, unit, cost), self._to_encoders)
        return (self._on_beam if self._is_for_beam(cost) else self._on_threads)(stage, perform, items, unit, cost)

    def workers_for(self, cost: Cost) -> int:
        """Returns how many items of such work run at once, for a caller that can cut it into any number."""
        settings = self._settings_for(cost)
        if not self._is_for_beam(cost):
            # A network uses every core by itself, and more items would leave its batches emptier.
            return 1 if cost.seconds_to_load else min(settings.workers or threads(), threads())
        if settings.runner == "dask":
            return settings.workers or threads_of_cluster(settings.address, self._device_for(cost))
        return settings.workers or cores()

    def stage_files(self, name: str, root: Path, files: Iterable[Path]) -> StagedFiles:
        """Makes files under `root` available to workers, which may share no disk with this process."""
        files = list(files)
        if self.settings.runner == "local" or not self.shards.url or not files:
            return StagedFiles(root)
        return StagedFiles.send(self.shards / STAGED_FILES / name, root, files)

    @contextmanager
    def job_folder(self) -> Iterator[ShardFolder]:
        """Yields a folder that this process and all workers can reach. It is removed afterwards."""
        folder = self.shards / JOBS / uuid.uuid4().hex
        folder.write_manifest({})
        try:
            yield folder
        finally:
            with suppress(OSError):  # A cluster's worker may still be writing. Cleaning removes what is left.
                (self.shards / JOBS).remove_folder(folder.name)

    def _settings_for(self, cost: Cost) -> EngineSettings:
        if not cost.is_local or self.settings.runner == "local":
            return self.settings
        return EngineSettings(workers=min(self.settings.workers or cores(), cores()), device=self.settings.device)

    def _device_for(self, cost: Cost) -> str:
        return "cpu" if self.settings.device == "cpu" else cost.device

    def _is_for_beam(self, cost: Cost) -> bool:
        """A cluster gets all work that loads a network, however little, since its workers may have the GPUs."""
        if self.settings.runner != "local" and cost.seconds_to_load:
            return True
        if cost.is_encoding:
            return self._seconds_on_beam + cost.seconds > SMALL_RUN_SECONDS
        is_on_dask = self._settings_for(cost).runner == "dask"
        return cost.seconds > (SMALL_JOB_SECONDS_ON_DASK if is_on_dask else SMALL_JOB_SECONDS) + cost.seconds_to_load

    def _on_beam(self, stage: str, perform: Packed, items: list[Item], unit: str, cost: Cost) -> list[bytes]:
        settings, device = self._settings_for(cost), self._device_for(cost)
        is_local = settings.runner == "local"
        self._seconds_on_beam += cost.seconds
        if device != "cpu":
            _free_gpu_memory()
        gpus = tuple(local_gpus(device)) if is_local else ()
        workers = min(self.workers_for(cost), len(items), len(gpus) or len(items))
        where = "1 Beam worker" if workers == 1 else f"{workers} Beam workers"
        if gpus:
            where += " with a GPU each"
        rows = sum(item.rows for item in items)
        log.info("%s: %s %s, on %s", stage, f"{rows:,}", unit, where if is_local else settings.runner)
        with self.workspace.scratch() as scratch, self.job_folder() as receipts:
            job = Job(perform, workers, max(1, cores() // workers), receipts, settings, device, gpus, scratch)
            return run_on_beam(stage, job, items, Progress(stage, unit, rows))

    def _on_threads(self, stage: str, perform: Packed, items: list[Item], unit: str, cost: Cost) -> list[bytes]:
        """Threads share the libraries and models that this process has loaded, which processes would load again."""
        rows = sum(item.rows for item in items)
        log.info("%s: %s %s", stage, f"{rows:,}", unit)
        progress = Progress(stage, unit, rows)
        workers = min(self.workers_for(cost), len(items))
        context = copy_context()  # By it, a line of the log finds its run.
        pool = ThreadPoolExecutor(workers)
        # With one worker, the items run on this thread, where Ctrl-C need not wait for them.
        each = pool.map if workers > 1 else map
        results = []
        done = 0
        try:
            # Threads that each start more for every small product of matrices only wait for each other.
            with threadpool_limits(1, "blas") if workers > 1 else nullcontext():
                performed = each(lambda one: context.copy().run(perform, one.what), items)
                for item, result in zip(items, performed, strict=True):
                    results.append(result)
                    done += item.rows
                    progress.reach(done)
        finally:
            pool.shutdown(cancel_futures=True)
        return results
