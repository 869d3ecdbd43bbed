"""The base of stages that are mostly plain work, but have the sentence encoder read a few passages.

The two kinds of work run apart, so that every core does the first while one GPU may serve the second:

1. Plain work stores each row that needs no encoder. It sets the others aside, with the passages that they ask for.
2. The encoder reads those passages, and nothing else.
3. Plain work transforms the waiting rows again, with the answers.
"""

import uuid
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.reading.reader import Encode
from pipelines.engine.engine import Engine
from pipelines.engine.work import Item
from pipelines.shards.folder import QUICK, Part, ShardFolder
from pipelines.shards.store import Store
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.questions import Questions, answer, answers_to, ask
from pipelines.stages.sentence_encoding import encoded
from pipelines.stages.stage import Stage, Task, Work

IS_ENCODED = "is_encoded"
# Each opens the name of a file in the job's folder.
WAITING, ASKED = "waiting-", "asked-"


class EncodingStage(Stage[Work]):
    """`read` returns all that a row is made from, and its `key`, so that the row can be set aside."""

    @property
    @abstractmethod
    def source(self) -> EncoderSource: ...

    @property
    @abstractmethod
    def vector_size(self) -> int:
        """Of the encoder's vectors."""

    @abstractmethod
    def transform_with(self, rows: pa.Table, encode: Encode) -> pa.Table:
        """Returns the rows to store. A further column, IS_ENCODED, marks those that rest on what `encode` said."""

    def transform(self, task: Task, rows: pa.Table) -> pa.Table:
        return self.transform_with(rows, partial(encoded, self.source)).drop_columns(IS_ENCODED)

    def computed(self, engine: Engine, store: Store, items: list[Item]) -> list[Part]:
        if not items:
            return super().computed(engine, store, items)
        with engine.job_folder() as job:
            parts = self.mapped(engine, partial(_first_pass, self, store, job), items, f"new {self.unit}")
            waiting, asked = ([part for part in parts if part.name.startswith(kind)] for kind in (WAITING, ASKED))
            parts = [part for part in parts if not part.name.startswith((WAITING, ASKED))]
            if waiting:
                groups = list(_grouped(waiting, asked, max(item.rows for item in items)))
                answer(engine, self.name, self.source, job, [group.questions for group in groups])
                items = [Item(group, sum(part.rows for part in group.waiting)) for group in groups]
                finish = partial(_second_pass, self, store, job)
                parts += self.mapped(engine, finish, items, f"{self.unit} that waited for the encoder")
            return parts


class _Group(NamedTuple):
    """Waiting rows that become one part of the store."""

    waiting: list[Part]
    questions: Questions


def _grouped(waiting: list[Part], asked: list[Part], most_rows: int) -> Iterator[_Group]:
    """Joins the neighbouring items of a bucket, since each has few waiting rows."""
    group = _Group([], [])
    for rows, questions in zip(waiting, asked, strict=True):
        own = group.waiting
        if own and (own[0].bucket != rows.bucket or sum(part.rows for part in own) + rows.rows > most_rows):
            yield group
            group = _Group([], [])
        group.waiting.append(rows)
        group.questions.append(questions)
    yield group


def _first_pass(stage: EncodingStage, store: Store, job: ShardFolder, task: Task) -> list[Part]:
    asked: list[str] = []

    def noted(texts: Sequence[str]) -> np.ndarray:
        asked.extend(texts)
        return np.zeros((len(texts), stage.vector_size), np.float32)

    rows = stage.read(task)
    found = stage.transform_with(rows, noted)
    done = found.filter(pc.invert(found[IS_ENCODED])).drop_columns(IS_ENCODED)
    parts = stage.write(store, task, done) if len(done) else []
    if asked:
        name = uuid.uuid4().hex
        waiting = rows.filter(pc.is_in(rows["key"], found["key"].filter(found[IS_ENCODED])))
        job.write(WAITING + name, waiting, QUICK)
        parts += [Part(task.bucket, WAITING + name, len(waiting)), ask(job, ASKED + name, asked)]
    return parts


def _second_pass(stage: EncodingStage, store: Store, job: ShardFolder, group: _Group) -> list[Part]:
    rows = pa.concat_tables(job.read(part.name) for part in group.waiting)
    found = stage.transform_with(rows, answers_to(group.questions, job, stage.source))
    return stage.write(store, Task(group.waiting[0].bucket, None), found.drop_columns(IS_ENCODED))
