"""What runs on Beam's workers. A cluster's workers outlive a job, so this is also where they are checked and reset."""

import pickle
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version

from model.errors import StageError, UserError, first_line
from pipelines.engine.caches import forget, kept
from pipelines.engine.staged_files import release_opened
from pipelines.engine.stored_items import StoredItem
from pipelines.engine.work import RECEIPT, Job, Packed, attempt, file_receipt
from pipelines.shards.folder import MANIFEST, ShardFolder

# Read once, so that a worker that has not been restarted since an upgrade gives the version that it runs.
VERSION = version("premise-rank")


@dataclass(frozen=True)
class PickledPerform:
    """Only workers unpickle the work, so neither Beam's runner nor a cluster's scheduler imports a stage."""

    content: bytes
    folder: ShardFolder  # of the job

    def __call__(self, item: StoredItem) -> bytes:
        return _unpickled(self.content)(item.what(self.folder))


@kept(2)
def _unpickled(content: bytes) -> Packed:
    return pickle.loads(content)


def handle(item: StoredItem, job: Job) -> None:
    """Performs an item and files its receipt. When a worker dies, Dask sends again even the items that it had done."""
    try:
        if job.receipts.has(MANIFEST):
            if not job.receipts.has(f"{item.number}{RECEIPT}"):
                file_receipt(attempt((item.number, item), job), job.receipts)
            return
        fault = f"a worker cannot see {job.receipts.path}. {remedy_for_unseen(job.receipts)}"
    except Exception as error:
        fault = f"a worker cannot file a receipt: {first_line(error)}"
    finally:
        release_opened()
    raise StageError(fault)  # Without a cause, since Dask waits for ever on an error that does not pickle.


def remedy_for_unseen(receipts: ShardFolder) -> str:
    if receipts.url:
        return "Give it the AWS_* variables."
    return "Mount the workspace there at that path, or put the shards in an object store: see shards.url."


def prepare(receipts: ShardFolder, flows_version: str) -> str | None:
    """Readies a cluster's worker for a job. Returns why it cannot do the job, if that is so."""
    forget()  # A killed run has not done so.
    if flows_version != VERSION:
        return f"runs premise-rank {VERSION}, not {flows_version}. Install that there, and restart the worker."
    with suppress(OSError, UserError):
        if receipts.has(MANIFEST):
            return None
    return f"cannot see {receipts.path}. {remedy_for_unseen(receipts)}"
