"""Checks a Dask cluster before and while a pipeline runs. On a broken cluster, Beam itself would wait for ever."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from model.errors import UserError
from pipelines.engine.work import Job, Receipt, file_receipt
from pipelines.shards.folder import MANIFEST, ShardFolder

CONNECT_SECONDS = 15


@contextmanager
def on_cluster(job: Job) -> Iterator[list[str]]:
    """Checks that the cluster can run the job, and yields Beam's options for it.

    A pipeline that runs inside the block goes to the GPU workers, if the job can use them.
    """
    try:
        import dask
        import distributed
    except ImportError as error:
        raise UserError('engine.runner is dask, which is not installed. Run: pip install ".[dask]"') from error
    address = job.settings.address
    try:
        with distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client:
            workers = client.scheduler_info(n_workers=-1)["workers"]
            sees_workspace = client.run(_sees, job.receipts)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at engine.address, {address} ({error}).") from error

    if not workers:
        raise UserError(f"The Dask cluster at {address} has no workers. Start one: dask worker {address}")
    if blind := [worker for worker, sees in sees_workspace.items() if not sees]:
        remedy = (
            "Give it the AWS_* variables."
            if job.receipts.url
            else "Mount the workspace there at that path, or put the shards in an object store: see shards.url."
        )
        raise UserError(f"The Dask worker {blind[0]} cannot see {job.receipts.path}. {remedy}")
    has_gpu = any(worker["resources"].get("GPU", 0) >= 1 for worker in workers.values())
    if job.device == "cuda" and not has_gpu:
        raise UserError(
            f"photos.device is cuda, but no worker of the Dask cluster at {address} has a GPU resource. "
            f"Start one for each GPU: dask worker {address} --resources GPU=1"
        )
    resources = {"GPU": 1} if has_gpu and job.device != "cpu" else {}
    annotations = {"resources": resources} if resources else {}
    ended = threading.Event()
    threading.Thread(target=_end_without_workers, args=(job, resources, ended), daemon=True).start()
    try:
        with dask.annotate(**annotations):
            # Otherwise up to 128 items go to one worker.
            yield [f"--dask_client_address={address}", "--dask_partition_size=1"]
    finally:
        ended.set()


def _sees(receipts: ShardFolder) -> bool:
    with suppress(OSError, UserError):
        return receipts.has(MANIFEST)
    return False


def _end_without_workers(job: Job, resources: dict[str, int], ended: threading.Event) -> None:
    """Exits the process once the cluster has had no suitable worker for `wait_seconds`.

    Dask gives a dead worker's items to the others, and waits for ever if there are none.
    """
    import distributed

    settings = job.settings
    last_seen = time.monotonic()
    while time.monotonic() - last_seen <= settings.wait_seconds:
        if ended.wait(settings.wait_seconds / 4):
            return
        with (
            suppress(OSError),
            distributed.Client(settings.address, timeout=CONNECT_SECONDS, set_as_default=False) as client,
        ):
            workers = client.scheduler_info(n_workers=-1)["workers"].values()
            if any(resources.keys() <= worker["resources"].keys() for worker in workers):
                last_seen = time.monotonic()
    fault = f"the Dask cluster at {settings.address} lost its workers or its scheduler. Start them and run again."
    try:
        file_receipt(Receipt(item=-1, fault=fault), job.receipts)
    finally:
        os._exit(1)
