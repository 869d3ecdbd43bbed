"""The base of stages that store one row for each distinct photo."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import KEY
from pipelines.engine.engine import Engine
from pipelines.engine.staged_files import STAGED_FILES, StagedFiles
from pipelines.engine.work import Item
from pipelines.shards.store import Store, unstored
from pipelines.stages.stage import Stage, Task, Work

# Small parts share a few photos out evenly. Large ones fill a GPU's batches.
PHOTOS_IN_A_PART = 32, 512
LEAST_PARTS = 16
ROOT = Path("/")
NOT_STAGED = StagedFiles(ROOT)


@dataclass(frozen=True)
class PhotoStage(Stage[Work]):
    """`transform` gets the columns key and path. All photos lie in bucket 0, so one under two products is read once."""

    catalogue_id: str
    files: pa.Table | None  # as `photo_files` returns them. Workers get None, and their own share in each task
    device: str  # cpu, cuda, or auto to use GPUs where there are some

    unit: ClassVar[str] = "photos"

    def missing(self, store: Store) -> Work:
        assert self.files is not None
        readable = self.files.filter(pc.is_valid(self.files["key"])).select(["path", "key"])
        new_rows, _ = unstored(readable["key"].combine_chunks(), store.keys(0, KEY))
        new = readable.take(new_rows).combine_chunks()
        size = np.clip(len(new) // LEAST_PARTS, *PHOTOS_IN_A_PART)
        # A slice would be pickled with the whole table.
        chunks = [new.take(np.arange(start, min(start + size, len(new)))) for start in range(0, len(new), size)]
        items = [Item(Task(0, (NOT_STAGED, chunk)), len(chunk)) for chunk in chunks]
        return Work(items=items, covers=self.catalogue_id)

    def with_staged_weights(self, engine: Engine, job: str) -> Self:
        """Returns the stage as workers need it to load its network. Files staged under `job` are removed afterwards."""
        return self

    @contextmanager
    def with_staged_files(self, engine: Engine, items: list[Item]) -> Iterator[tuple[Self, list[Item]]]:
        """Stages the weights once, and each item's photos apart, so that a worker fetches only its own."""
        job = f"{self.name}-{uuid.uuid4().hex}"
        try:
            staged_items = []
            for number, item in enumerate(items):
                _, photos = item.what.what
                staged = engine.stage_files(f"{job}/{number}", ROOT, map(Path, photos["path"].to_pylist()))
                staged_items.append(Item(Task(0, (staged, photos)), item.rows))
            stage = self.with_staged_weights(engine, job) if items else self
            yield replace(stage, files=None), staged_items
        finally:
            (engine.shards / STAGED_FILES).remove_folder(job)

    def read(self, task: Task) -> pa.Table:
        return task.what[1]

    def paths(self, task: Task, rows: pa.Table) -> list[Path]:
        """Fetches the item's photos, and returns where they lie on this worker. Only the last few fetches are kept."""
        root = task.what[0].opened()
        return [root / Path(path).relative_to(ROOT) for path in rows["path"].to_pylist()]
