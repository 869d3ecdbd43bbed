"""Runs a pipeline on a Dask cluster, and watches it. On a broken cluster, Beam itself would wait for ever."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from model.errors import UserError, first_line
from pipelines.engine.caches import forget
from pipelines.engine.on_worker import VERSION, prepare
from pipelines.engine.stored_items import StoredItem
from pipelines.engine.work import Job

# Waits for some seconds at most. If the pipeline has ended, it returns why items may be left undone.
Wait = Callable[[float], str | None]

RUNNER = "apache_beam.runners.dask.dask_runner.DaskRunner"
CONNECT_SECONDS = 15
# What Dask raises in the flow's process once the scheduler is gone.
NO_ANSWER = (OSError, RuntimeError)


@contextmanager
def on_cluster(job: Job, items: list[StoredItem]) -> Iterator[Wait]:
    """Submits the pipeline from this process, which then imports Beam and Dask once for all its jobs.

    It goes to the GPU workers, if the job can use them. Leaving the block cancels what has not started.
    """
    address = job.settings.address
    logging.getLogger().addFilter(_is_not_about_bigquery)
    with _client(address) as client:
        import dask

        from pipelines.engine.beam_pipeline import named_runner, pipeline_of

        resources = _checked_resources(client, job)
        # With larger partitions, up to 128 items would go to one worker.
        options = [f"--dask_client_address={address}", "--dask_partition_size=1"]
        with dask.annotate(**({"resources": resources} if resources else {})):
            submitted = pipeline_of(job, items, named_runner(RUNNER), options).run(test_runner_api=False)
        try:
            yield _Watch(client, job, resources, submitted.futures[0]).wait
        finally:
            submitted.client.close()
            if client.status == "running":
                with suppress(*NO_ANSWER):
                    client.run(forget, on_error="ignore")


def _is_not_about_bigquery(record: logging.LogRecord) -> bool:
    """Importing Beam warns that Google's libraries are missing."""
    return "apitools not found" not in record.getMessage()


def threads_of_cluster(address: str | None, device: str) -> int:
    """Returns how many work items for that device the cluster's workers can run at once."""
    with _client(address) as client:
        workers = _workers(client)
    gpus = sum(int(worker["resources"].get("GPU", 0)) for worker in workers if device != "cpu")
    return gpus or sum(worker["nthreads"] for worker in workers) or 1


def _client(address: str | None) -> Any:
    try:
        import distributed
    except ImportError as error:
        raise UserError('engine.runner is dask, which is not installed. Run: pip install ".[dask]"') from error

    for name in ("distributed", "distributed.client"):  # They print a traceback for what we report ourselves.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at engine.address, {address} ({error}).") from error


def _checked_resources(client: Any, job: Job) -> dict[str, int]:
    """Checks that the cluster can run the job, and returns the resources that a worker must have for it."""
    address = job.settings.address
    workers = _workers(client)
    if not workers:
        raise UserError(f"The Dask cluster at {address} has no workers. Start one: dask worker {address}")
    for worker, fault in client.run(prepare, job.receipts, VERSION, on_error="return").items():
        if isinstance(fault, ImportError):
            fault = f"cannot import premise-rank {VERSION} ({fault}). Install that there, and restart the worker."
        if isinstance(fault, str):  # Any other error is of a worker that is just leaving, or its items will tell.
            raise UserError(f"The Dask worker {worker} {fault}")
    has_gpu = any(worker["resources"].get("GPU", 0) >= 1 for worker in workers)
    if job.device == "cuda" and not has_gpu:
        raise UserError(
            f"photos.device is cuda, but no worker of the Dask cluster at {address} has a GPU resource. "
            f"Start one for each GPU: dask worker {address} --resources GPU=1"
        )
    return {"GPU": 1} if has_gpu and job.device != "cpu" else {}


def _workers(client: Any) -> list[dict[str, Any]]:
    return list(client.scheduler_info(n_workers=-1)["workers"].values())


class _Watch:
    """Dask gives a dead worker's items to the others, and waits for ever if there are none."""

    def __init__(self, client: Any, job: Job, resources: dict[str, int], future: Any) -> None:
        self.client = client
        self.settings = job.settings
        self.resources = resources
        self.future = future
        self.asked = self.worker_seen = time.monotonic()

    def wait(self, seconds: float) -> str | None:
        from distributed import KilledWorker

        cluster = f"the Dask cluster at {self.settings.address}"
        try:
            self.future.result(timeout=seconds)
        except KilledWorker:
            return f"one item ended several workers of {cluster}. If memory ran out, give each more, or fewer threads."
        except Exception as error:
            if self.future.status == "error":
                return f"{cluster} failed: {first_line(error)}"
            if self.future.status == "cancelled":
                return f"{cluster} lost its scheduler, or the job was cancelled there. Running again is safe."
            return None if self._has_workers() else f"{cluster} lost its workers. Start them and run again."
        return f"{cluster} filed no receipts for the others. Running again is safe."

    def _has_workers(self) -> bool:
        """Tells whether a suitable worker was there within the last `wait_seconds`."""
        if time.monotonic() - self.asked < self.settings.wait_seconds / 4:
            return True
        self.asked = time.monotonic()
        with suppress(*NO_ANSWER):
            if any(self.resources.keys() <= worker["resources"].keys() for worker in _workers(self.client)):
                self.worker_seen = self.asked
        return self.asked - self.worker_seen <= self.settings.wait_seconds
