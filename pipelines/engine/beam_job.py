"""Sends work items to Beam: starts the pipeline, and waits for every item's receipt."""

import pickle
import shutil
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

from model.errors import StageError
from model.progress import Progress, log
from pipelines.engine.dask_cluster import Wait, on_cluster
from pipelines.engine.on_worker import PickledPerform
from pipelines.engine.process_group import process_group, python_module
from pipelines.engine.stored_items import StoredItem, store_items
from pipelines.engine.work import RECEIPT, Item, Job, Receipt
from pipelines.workspace.faults import LEAST_ROOM, no_room

# Listing the receipts takes longer the more there are, so the flow pauses for a multiple of that time.
PAUSE_FOR_A_LISTING = 20
PAUSE_SECONDS = 0.1, 10
READS_AT_ONCE = 8


def run_on_beam(stage: str, job: Job, items: list[Item], progress: Progress) -> list[bytes]:
    """Returns the result of each item, in order. It does not wait for the workers to shut down."""
    start = on_cluster if job.settings.runner == "dask" else _in_child_process
    sent = replace(job, perform=PickledPerform(pickle.dumps(job.perform), job.receipts))
    stored = store_items((item.what for item in items), job)
    dealt = [stored[number] for number in _dealt(items, job.workers)]
    results: dict[int, bytes] = {}
    known: set[str] = set()
    rows_done, pause = 0, PAUSE_SECONDS[0]
    with start(sent, dealt) as wait, ThreadPoolExecutor(READS_AT_ONCE) as readers:
        while len(results) < len(items):
            ending = wait(pause)
            before = time.monotonic()
            new = [name for name in job.receipts.sizes().keys() - known if name.endswith(RECEIPT)]
            pause = min(max(PAUSE_FOR_A_LISTING * (time.monotonic() - before), PAUSE_SECONDS[0]), PAUSE_SECONDS[1])
            known.update(new)
            for receipt in map(Receipt.parsed, readers.map(job.receipts.read_bytes, new)):
                results[receipt.item] = receipt.checked_result(stage)
                rows_done += items[receipt.item].rows
            progress.reach(rows_done)
            # Beam can wait for ever for a worker that could not even write its receipt.
            if len(results) < len(items) and shutil.disk_usage(job.scratch).free < LEAST_ROOM:
                raise no_room(f"{stage} could not write")
            if len(results) < len(items) and ending:
                raise StageError(f"{stage} stopped after {len(results)} of {len(items)} work items: {ending}")
    return [results[number] for number in range(len(items))]


@contextmanager
def _in_child_process(job: Job, items: list[StoredItem]) -> Iterator[Wait]:
    """Only by ending its process can Beam be stopped once a worker has died."""
    job_file, log_file = job.scratch / "job", job.scratch / "log"
    job_file.write_bytes(pickle.dumps((job, items)))
    command = python_module("pipelines.engine.beam_pipeline", str(job_file))
    environment = {"OMP_NUM_THREADS": str(job.cores_of_each), "no_grpc_proxy": "localhost"}

    def wait(seconds: float) -> str | None:
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            for line in progress.readlines():
                log.info("%s", line.rstrip())
        tail = "\n".join(log_file.read_text(errors="replace").splitlines()[-5:])
        return (
            f"a Beam process died (status {status}). If memory ran out, lower engine.workers. "
            f"Running again is safe. Its last words:\n{tail}"
        )

    with (
        (job.scratch / "progress").open("w+") as progress,
        log_file.open("wb") as output,
        process_group(command, environment, output) as process,
    ):
        yield wait


def _dealt(items: list[Item], workers: int) -> list[int]:
    """Returns the items' numbers in an order that gives the workers even shares.

    Beam assigns items round-robin before it starts. So they are sorted by size, and every second round is reversed.
    """
    by_size = sorted(range(len(items)), key=lambda number: -items[number].rows)
    order = []
    for turn, start in enumerate(range(0, len(items), workers)):
        one_round = by_size[start : start + workers]
        order += one_round[::-1] if turn % 2 else one_round
    return order
