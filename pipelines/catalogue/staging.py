"""Where the steps of one ingest leave their rows for each other, and how a step is run."""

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
from pipelines.engine.engine import Engine
from pipelines.engine.work import Cost, Item
from pipelines.shards.folder import ShardFolder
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

    def once(
        self,
        engine: Engine,
        work: Callable[[], R],
        kind: type[R],
        rows: int,
        unit: str,
        seconds: float,
        is_local: bool = False,
    ) -> R:
        """Runs a step that is one work item. It `is_local` if it needs the sources or the unmasked rows."""
        cost = Cost(seconds, is_local=is_local)
        return engine.results("ingest", partial(_alone, work), [Item(None, rows)], unit, cost, kind)[0]

    def by_bucket(
        self,
        engine: Engine,
        work: Callable[[list[int]], R],
        kind: type[R],
        rows: Mapping[int, int],
        unit: str,
        seconds: Mapping[int, float],
        is_local: bool = False,
    ) -> list[R]:
        """Runs a step for the buckets that take some `seconds`, a few at a time. There is at least one result."""
        items = [Item(run, sum(rows.get(bucket, 0) for bucket in run)) for run in runs_of(seconds, SECONDS_OF_AN_ITEM)]
        return engine.results("ingest", work, items, unit, Cost(sum(seconds.values()), is_local=is_local), kind)


def _alone(work: Callable[[], R], _: None) -> R:
    """The work is not the item, since items travel through the shards, and it may hold a source's password."""
    return work()
