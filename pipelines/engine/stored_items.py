"""A job's items lie in one file of its folder, and Beam is given only their places. It is slow with large elements."""

import hashlib
import pickle
from collections.abc import Iterable
from typing import Any, NamedTuple

from model.errors import StageError
from pipelines.engine.work import Job
from pipelines.shards.folder import ShardFolder

ITEMS = "items"


class StoredItem(NamedTuple):
    number: int
    start: int
    size: int
    digest: bytes  # It comes through Beam, so whoever can write to the shards cannot have a worker unpickle anything.

    def what(self, folder: ShardFolder) -> Any:
        content = folder.read_range(ITEMS, self.start, self.size)
        if hashlib.sha256(content).digest() != self.digest:
            raise StageError(f"{folder.path}/{ITEMS} was changed while the job ran. Running again is safe.")
        return pickle.loads(content)


def store_items(whats: Iterable[Any], job: Job) -> list[StoredItem]:
    stored = []
    with (job.scratch / ITEMS).open("wb") as file:
        for number, content in enumerate(map(pickle.dumps, whats)):
            stored.append(StoredItem(number, file.tell(), len(content), hashlib.sha256(content).digest()))
            file.write(content)
    job.receipts.upload(ITEMS, job.scratch / ITEMS)
    return stored
