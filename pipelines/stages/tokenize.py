"""tokenize: the passages of each distinct text, and their tokens in the sentence encoder's vocabulary."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import fingerprint
from model.ragged import offsets_of
from model.reading.reader import Reader
from model.text.documents import documents_of
from model.text.split import Spans, split
from pipelines.engine.caches import kept
from pipelines.engine.engine import Engine
from pipelines.engine.staged_files import StagedFiles
from pipelines.engine.work import Item
from pipelines.registry.reading import ReadingCard, StoredReader
from pipelines.stages.stage import InUse, Retention, Task
from pipelines.stages.text_stage import TextStage

VERSION = 1


@dataclass(frozen=True)
class SentReader:
    """A stored reader, as a worker gets it."""

    card: str
    files: StagedFiles

    @classmethod
    def of(cls, stored: StoredReader) -> Self:
        return cls(stored.card.model_dump_json(), StagedFiles(stored.folder))

    @property
    def stored(self) -> StoredReader:
        return StoredReader(self.files.root, ReadingCard.model_validate_json(self.card))

    def staged(self, engine: Engine) -> Self:
        stored = self.stored
        return replace(self, files=engine.stage_files(f"reading-{stored.card.id}", stored.folder, [stored.file]))

    def load(self) -> Reader:
        return _loaded(self)


@kept(1)
def _loaded(reader: SentReader) -> Reader:
    return replace(reader.stored, folder=reader.files.opened()).load()


@dataclass(frozen=True)
class Tokenize(TextStage):
    reader: SentReader

    name = "tokenize"
    store = "passages"

    @property
    def fingerprint(self) -> str:
        return fingerprint(VERSION, self.reader.stored.card.tokenizer)

    @property
    def rows_per_second(self) -> float:
        return 16_000

    @contextmanager
    def with_staged_files(self, engine: Engine, items: list[Item]) -> Iterator[tuple[Self, list[Item]]]:
        yield replace(self, reader=self.reader.staged(engine)) if items else self, items

    def transform(self, task: Task, rows: pa.Table) -> pa.Table:
        documents = documents_of(rows)
        spans = split(documents)
        tokens = self.reader.load().tokens_of(spans.texts(documents))
        columns = [spans.starts.astype(np.int32), spans.sizes.astype(np.int16), tokens]
        passages = pa.StructArray.from_arrays(columns, ["start", "size", "tokens"])
        lists = pa.ListArray.from_arrays(offsets_of(spans.owners, len(rows)), passages)
        return pa.table({"key": rows["text_key"], "passages": lists})

    @classmethod
    def retained(cls, in_use: InUse) -> Iterator[Retention]:
        for stage in cls.in_use(in_use):
            yield Retention(stage.fingerprint, stage.live_keys)

    @classmethod
    def in_use(cls, in_use: InUse) -> Iterator[Self]:
        for model in in_use.models:
            if stored := StoredReader.within(model.folder):
                yield cls(in_use.catalogue, SentReader.of(stored))


def spans_and_tokens(lists: pa.ListArray) -> tuple[Spans, pa.ListArray]:
    """Takes the stored column `passages` apart."""
    starts, sizes, tokens = lists.flatten().flatten()
    return Spans(pc.list_parent_indices(lists).to_numpy(), starts.to_numpy(), sizes.to_numpy()), tokens
