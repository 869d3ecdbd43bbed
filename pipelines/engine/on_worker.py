"""What runs on Beam's workers. A cluster's workers outlive a job, so this is also where they are checked and reset."""

import gc
import pickle
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import _lru_cache_wrapper, lru_cache
from importlib.metadata import version

import pyarrow as pa

from model.errors import StageError, UserError, first_line
from pipelines.engine.gpus import has_used_gpu
from pipelines.engine.staged_files import release_opened
from pipelines.engine.stored_items import StoredItem
from pipelines.engine.work import Job, Perform, attempt, file_receipt
from pipelines.shards.folder import MANIFEST, Part, ShardFolder

# Read once, so that a worker that has not been restarted since an upgrade gives the version that it runs.
VERSION = version("premise-rank")
_ONE_UNPICKLING = threading.Lock()


@dataclass(frozen=True)
class PickledPerform:
    """Only workers unpickle the work, so neither Beam's runner nor a cluster's scheduler imports a stage."""

    content: bytes
    folder: ShardFolder  # of the job

    def __call__(self, item: StoredItem) -> list[Part]:
        with _ONE_UNPICKLING:
            perform = _unpickled(self.content)
        return perform(item.what(self.folder))


@lru_cache(maxsize=2)
def _unpickled(content: bytes) -> Perform:
    return pickle.loads(content)


def handle(item: StoredItem, job: Job) -> None:
    """Performs an item and files its receipt. When a worker dies, Dask sends again even the items that it had done."""
    try:
        if job.receipts.has(MANIFEST):
            if not job.receipts.has(f"{item.number}.json"):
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


def forget() -> None:
    """Drops the models, rows and fetched files that `pipelines` has cached, so that no job sees another's."""
    for name, module in list(sys.modules.items()):
        if name.startswith("pipelines."):
            for member in list(vars(module).values()):
                if isinstance(member, _lru_cache_wrapper) and member.__module__.startswith("pipelines."):
                    member.cache_clear()
    if has_used_gpu():
        gc.collect()  # A network's modules refer to each other. With torch loaded, this is too slow for every job.
        sys.modules["torch"].cuda.empty_cache()
    pa.default_memory_pool().release_unused()
