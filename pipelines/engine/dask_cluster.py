"""What a pipeline needs to know of a Dask cluster before it starts. Beam itself would wait for ever."""

from collections.abc import Iterator
from contextlib import contextmanager

from model.errors import UserError
from pipelines.engine.work import Job

CONNECT_SECONDS = 15


@contextmanager
def on_cluster(job: Job) -> Iterator[list[str]]:
    """Yields Beam's options. A pipeline that runs inside goes to the GPU workers, if it wants them."""
    try:
        import dask
        import distributed
    except ImportError as error:
        raise UserError('engine.runner is dask, which is not installed. Run: pip install ".[dask]"') from error
    address = job.settings.address
    try:
        with distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client:
            workers = client.scheduler_info(n_workers=-1)["workers"]
            sees_workspace = client.run(job.receipts.exists)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at engine.address, {address} ({error}).") from error

    if not workers:
        raise UserError(f"The Dask cluster at {address} has no workers. Start one: dask worker {address}")
    if blind := [worker for worker, sees in sees_workspace.items() if not sees]:
        raise UserError(
            f"The Dask worker {blind[0]} cannot see {job.receipts}. Mount the workspace there at that path."
        )
    has_gpu = any(worker["resources"].get("GPU", 0) >= 1 for worker in workers.values())
    if job.device == "cuda" and not has_gpu:
        raise UserError(
            f"photos.device is cuda, but no worker of the Dask cluster at {address} has a GPU resource. "
            f"Start one for each GPU: dask worker {address} --resources GPU=1"
        )
    with dask.annotate(**({"resources": {"GPU": 1}} if has_gpu and job.device != "cpu" else {})):
        # Otherwise up to 128 items go to one worker.
        yield [f"--dask_client_address={address}", "--dask_partition_size=1"]
