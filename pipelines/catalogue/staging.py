"""Where the steps of one ingest leave their rows for each other, and how a step is run."""

import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import duckdb
from pydantic import BaseModel

from pipelines.catalogue.bucketed import runs_of
from pipelines.catalogue.last_ingest import Earlier
from pipelines.engine.engine import Engine, cores
from pipelines.engine.work import Cost, Item
from pipelines.shards.folder import Part, ShardFolder
from pipelines.workspace.database import MEMORY_LIMIT, connect
from pipelines.workspace.faults import writing_with_native_code

Database = duckdb.DuckDBPyConnection
R = TypeVar("R", bound=BaseModel)

# Each work item opens a database and compiles its statements, so small buckets go together.
SECONDS_OF_AN_ITEM = 1.5


@dataclass(frozen=True)
class Staging:
    """It is pickled and sent to the workers."""

    earlier: Earlier
    buckets: int
    shared: ShardFolder  # of the snapshots. It gets the ledgers and the parts
    job_folder: ShardFolder
    scratch: Path  # on the flow's machine

    @property
    def unmasked(self) -> ShardFolder:
        """Holds the rows as the sources have them. Their personal details must not reach the shards."""
        return ShardFolder.at(self.scratch / "rows")

    @contextmanager
    def database(self) -> Iterator[Database]:
        with TemporaryDirectory(dir=self.scratch if self.scratch.is_dir() else None) as spilled:
            # Checkpoints would compress rows that are read once or twice, and take half the time.
            options = {"temp_directory": spilled, "memory_limit": MEMORY_LIMIT, "checkpoint_threshold": "1000TB"}
            with writing_with_native_code(), connect(":memory:", False, **options) as database:
                yield database

    def once(self, engine: Engine, work: Callable[[], R], kind: type[R], rows: int, unit: str, seconds: float) -> R:
        """Runs a step that is one work item."""
        return self._results(engine, work, kind, [Item((), rows)], unit, seconds)[0]

    def by_bucket(
        self,
        engine: Engine,
        work: Callable[[list[int]], R],
        kind: type[R],
        rows: Mapping[int, int],
        unit: str,
        seconds: Mapping[int, float],
    ) -> list[R]:
        """Runs a step for the buckets that take some `seconds`, a few at a time. There is at least one result."""
        runs = runs_of(seconds, SECONDS_OF_AN_ITEM)
        items = [Item((run,), sum(rows.get(bucket, 0) for bucket in run)) for run in runs]
        return self._results(engine, work, kind, items, unit, sum(seconds.values()))

    def _results(
        self, engine: Engine, work: Callable[..., R], kind: type[R], items: list[Item], unit: str, seconds: float
    ) -> list[R]:
        folder = self.job_folder / uuid.uuid4().hex
        numbered = [Item((str(number), item.what), item.rows) for number, item in enumerate(items)]
        engine.map("ingest", partial(_perform, work, folder), numbered, unit, Cost(seconds))
        return [kind.model_validate_json(folder.read_bytes(str(number))) for number in range(len(items))]


def on_this_machine(engine: Engine) -> Engine:
    """Returns an engine for the steps that need the sources or the unmasked rows."""
    if engine.settings.runner == "local":
        return engine
    local = {"runner": "local", "options": (), "workers": min(engine.settings.workers or cores(), cores())}
    return Engine(engine.workspace, engine.settings.model_copy(update=local))


def _perform(work: Callable[..., BaseModel], folder: ShardFolder, task: tuple[str, tuple[object, ...]]) -> list[Part]:
    name, arguments = task
    folder.write_bytes(name, work(*arguments).model_dump_json().encode())
    return []
