"""screen: the cheap checks on each distinct review text. It stores the text's content and its flags."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

import pyarrow as pa

from model.junk.screening import screened_table
from model.junk.statistics import Statistics
from model.keys import fingerprint
from model.text.documents import documents_of
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.caches import kept
from pipelines.engine.engine import Engine
from pipelines.engine.staged_files import StagedFiles
from pipelines.engine.work import Item
from pipelines.registry.statistics import StoredStatistics
from pipelines.shards.store import Store
from pipelines.stages.stage import InUse, Retention, Task, run_stage
from pipelines.stages.text_stage import TextStage

VERSION = 2


@dataclass(frozen=True)
class Screen(TextStage):
    statistics_id: str
    statistics_files: StagedFiles

    name = "screen"
    store = "screened"
    reads_products = False

    @classmethod
    def of(cls, catalogue: Catalogue, statistics: StoredStatistics) -> Self:
        return cls(catalogue, statistics.id, StagedFiles(statistics.folder))

    @property
    def fingerprint(self) -> str:
        return fingerprint(VERSION, self.statistics_id)

    @property
    def rows_per_second(self) -> float:
        return 5500

    @contextmanager
    def with_staged_files(self, engine: Engine, items: list[Item]) -> Iterator[tuple[Self, list[Item]]]:
        folder = self.statistics_files.root
        files = engine.stage_files(f"statistics-{self.statistics_id}", folder, folder.glob("*") if items else ())
        yield replace(self, statistics_files=files), items

    def transform(self, task: Task, rows: pa.Table) -> pa.Table:
        statistics = _loaded(self.statistics_id, self.statistics_files)
        return screened_table(documents_of(rows), statistics).add_column(0, "key", rows["text_key"])

    @classmethod
    def retained(cls, in_use: InUse) -> Iterator[Retention]:
        for model in in_use.models:
            if model.statistics:
                stage = cls.of(in_use.catalogue, model.statistics)
                yield Retention(stage.fingerprint, stage.live_keys)


def screen(engine: Engine, catalogue: Catalogue, statistics: StoredStatistics) -> tuple[Store, int]:
    """Returns the store of screened texts, and how many were new to it."""
    store, work = run_stage(engine, Screen.of(catalogue, statistics))
    return store, work.rows


@kept(1)
def _loaded(statistics_id: str, files: StagedFiles) -> Statistics:
    return StoredStatistics(statistics_id, files.opened()).load()
