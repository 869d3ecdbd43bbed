"""Runs a stage's work items and checks that every one has its receipt."""

import os
import pickle
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from model.errors import StageError, UserError
from model.progress import Progress, log
from pipelines.engine.gpus import local_gpus
from pipelines.engine.settings import EngineSettings
from pipelines.engine.tether import python_module, tethered
from pipelines.engine.work import Item, Job, Receipt
from pipelines.shards import Part, ShardFolder
from pipelines.workspace import Workspace

# Worker processes take some seconds to start, so less work than this stays in one process.
SMALL_JOB_SECONDS = 10


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Engine:
    def __init__(self, workspace: Workspace, settings: EngineSettings) -> None:
        self.workspace = workspace
        self.shards = ShardFolder.at(workspace.shards)
        self.settings = settings

    def run(
        self,
        stage: str,
        perform: Callable[[Any], Part],
        items: list[Item],
        unit: str,
        per_second: float,
        device: str = "cpu",
    ) -> list[Part]:
        """Each item's part, in the items' order. `per_second` is a rough speed, used to tell small jobs.

        With `device` auto the work goes to GPUs if there are any, and with cuda it must.
        """
        if not items:
            log.info("%s: no new %s", stage, unit)
            return []
        rows = sum(item.rows for item in items)
        workers = self.settings.workers or (cores() if rows / per_second > SMALL_JOB_SECONDS else 1)
        is_local = self.settings.runner == "local"
        gpus = tuple(local_gpus(device)) if is_local else ()
        workers = min(workers, len(items), len(gpus) or workers)
        where = f"{workers} Beam worker{'s' * (workers > 1)}{' with a GPU each' * bool(gpus)}"
        log.info("%s: %s %s, on %s", stage, f"{rows:,}", unit, where if is_local else self.settings.runner)
        progress = Progress(stage, unit, rows)

        with self.workspace.scratch() as scratch:
            job = Job(perform, _dealt(items, workers), workers, scratch / "receipts", self.settings, device, gpus)
            job.receipts.mkdir()
            (scratch / "job").write_bytes(pickle.dumps(job))
            command = python_module("pipelines.engine.pipeline", str(scratch / "job"))
            environment = {"OMP_NUM_THREADS": str(max(1, cores() // workers)), "no_grpc_proxy": "localhost"}
            parts: dict[int, Part] = {}
            with (scratch / "log").open("wb") as output, tethered(command, environment, output) as process:
                while process.returncode is None:
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(timeout=0.5)
                    parts |= _collect(stage, job.receipts)
                    progress.reach(sum(items[number].rows for number in parts))
            if len(parts) < len(items):
                tail = "\n".join((scratch / "log").read_text(errors="replace").splitlines()[-5:])
                raise StageError(
                    f"{stage} stopped after {len(parts)} of {len(items)} work items: a Beam process died "
                    f"(status {process.returncode}). If memory ran out, lower engine.workers. "
                    f"Running again is safe. Its last words:\n{tail}"
                )
        return [parts[number] for number in range(len(items))]


def _dealt(items: list[Item], workers: int) -> list[tuple[int, Any]]:
    """Beam deals items round-robin beforehand. Dealing by size, to and fro, evens out the workers' shares."""
    by_size = sorted(range(len(items)), key=lambda number: -items[number].rows)
    rounds = [by_size[start : start + workers] for start in range(0, len(items), workers)]
    return [(n, items[n].what) for turn, hand in enumerate(rounds) for n in (hand[::-1] if turn % 2 else hand)]


def _collect(stage: str, receipts: Path) -> dict[int, Part]:
    parts = {}
    for path in receipts.glob("[0-9]*.json"):
        receipt = Receipt.model_validate_json(path.read_bytes())
        path.unlink()
        if receipt.user_error:
            raise UserError(receipt.user_error)
        if receipt.part is None:
            raise StageError(f"{stage} failed in a Beam worker:\n{receipt.crash}")
        parts[receipt.item] = receipt.part
    return parts
