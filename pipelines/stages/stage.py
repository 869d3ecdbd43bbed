"""What a stage is, and the one way in which every stage is run.

A stage derives rows from the catalogue or from an earlier stage, and keeps them in a store under the hash of what
they were made from. To add one, subclass `Stage` or `TextStage` in a new file and list it in all_stages.py.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import pyarrow as pa

from model.encoders.settings import FrozenEncoderSettings
from model.photos.detector import PhotoSettings
from model.text.model_tokens import TextSettings
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.engine import Engine
from pipelines.engine.work import Cost, Item, Perform
from pipelines.registry.models import Model
from pipelines.shards.folder import Part, ShardFolder
from pipelines.shards.store import Store
from pipelines.workspace.workspace import Workspace


class Task(NamedTuple):
    """What a worker is given for one work item. The item's rows become one part of this bucket."""

    bucket: int
    what: Any


@dataclass(frozen=True, kw_only=True)
class Work:
    """All that a store lacks. Each item holds a `Task`."""

    items: list[Item]
    covers: str | None  # the id of the catalogue for which the store is then complete
    inputs: Sequence[str] = ()  # all the parts of its input that need not be read again afterwards

    @property
    def rows(self) -> int:
        return sum(item.rows for item in self.items)


@dataclass(frozen=True)
class InUse:
    """What the workspace still uses. Cleaning keeps the rows that these need, and removes all others."""

    workspace: Workspace
    catalogue: Catalogue
    models: Sequence[Model]
    texts: Sequence[TextSettings]  # that the next training would use
    detections: Sequence[PhotoSettings]  # likewise
    encoders: Sequence[FrozenEncoderSettings]
    photo_keys: pa.Array | None  # of the catalogue's photos. None if they are not known


class Retention(NamedTuple):
    """A store that cleaning keeps."""

    fingerprint: str
    live_keys: Callable[[int], pa.Array | None]  # from a bucket to the keys that stay. None keeps every row
    part_rows: int | None = None  # the size to which small parts are joined. None means shards.part_rows
    inputs: Sequence[str] = ()  # the parts of an earlier stage from which the keys of bucket 0 were read


W = TypeVar("W", bound=Work)


class Stage(ABC, Generic[W]):
    """An instance holds the stage's inputs and settings. It is pickled and sent to the workers."""

    name: ClassVar[str]  # in the log and in `premise status`
    store: ClassVar[str]  # its folder among the shards
    unit: ClassVar[str]  # what a row is, in the plural
    is_in_status: ClassVar[bool] = True

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """A hash of the stage's version and settings. It names the store, so that stale rows are never reused."""

    @abstractmethod
    def missing(self, store: Store) -> W:
        """Finds the rows that the store lacks."""

    @abstractmethod
    def read(self, task: Task) -> pa.Table:
        """Reads the input of one work item, on a worker."""

    @abstractmethod
    def transform(self, task: Task, rows: pa.Table) -> pa.Table:
        """Returns the rows to store, which have a column `key`."""

    @classmethod
    @abstractmethod
    def retained(cls, in_use: InUse) -> Iterator[Retention]:
        """Yields the stores that cleaning keeps. The stages before this one have been cleaned already."""

    @property
    def rows_per_second(self) -> float:
        """A rough speed on one core."""
        return 10_000

    def cost(self, rows: int) -> Cost:
        """Says roughly what so many rows take. The engine decides by it whether Beam is worth starting."""
        return Cost(rows / self.rows_per_second)

    def write(self, store: Store, task: Task, rows: pa.Table) -> list[Part]:
        """Stores what `transform` returned."""
        return [store.write(task.bucket, rows)]

    @classmethod
    def lock_name(cls, fingerprint: str) -> str:
        return f"{cls.store}-{fingerprint}"

    def folder(self, shards: ShardFolder) -> ShardFolder:
        return shards / self.store / self.fingerprint

    @contextmanager
    def with_staged_files(self, engine: Engine, items: list[Item]) -> Iterator[tuple[Self, list[Item]]]:
        """Yields the stage and the items as workers need them. Override it to send them local files."""
        yield self, items

    def computed(self, engine: Engine, store: Store, items: list[Item]) -> list[Part]:
        """Reads, transforms and writes each item, and returns the new parts."""
        return self.mapped(engine, partial(_perform, self, store), items, f"new {self.unit}")

    def mapped(self, engine: Engine, perform: Perform, items: list[Item], unit: str) -> list[Part]:
        return engine.map(self.name, perform, items, unit, self.cost(sum(item.rows for item in items)))


def run_stage(engine: Engine, stage: Stage[W], force: bool = False) -> tuple[Store, W]:
    """Computes the rows that the stage's store lacks, or with `force` all rows. Returns the store and the work done."""
    folder = stage.folder(engine.shards)
    with engine.workspace.lock(stage.lock_name(folder.name)):
        store = Store.open(folder, force)
        work = stage.missing(store)
        with stage.with_staged_files(engine, work.items) as (staged, items):
            parts = staged.computed(engine, Store(folder), items)
        return store.commit(parts, work.covers, work.inputs), work


def _perform(stage: Stage[Any], store: Store, task: Task) -> list[Part]:
    return stage.write(store, task, stage.transform(task, stage.read(task)))
