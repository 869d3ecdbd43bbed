"""topics: the passages of each distinct review text that raise one of its category's topics."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import KEY, fingerprint, keys_of
from model.text.documents import documents_of
from model.topics.topic_model import MENTION, TopicModel
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.engine import Engine
from pipelines.engine.staged_files import StagedFiles
from pipelines.engine.work import Item
from pipelines.registry.topics import StoredTopics, TopicCard
from pipelines.shards.row_slice import row_slices
from pipelines.shards.store import Store, unstored
from pipelines.stages.embed import Embed, passages_in
from pipelines.stages.stage import InUse, Retention, Stage, Task, Work, run_stage
from pipelines.stages.unseen import unseen_reviews

VERSION = 2


@dataclass(frozen=True)
class AssignTopics(Stage[Work]):
    catalogue: Catalogue
    stored: StoredTopics
    files: StagedFiles
    passages: Store  # of the stage embed

    name = "topics"
    store = "topics"
    unit = "texts"

    @property
    def fingerprint(self) -> str:
        return _store_name(self.stored, self.passages.folder.name)

    @property
    def rows_per_second(self) -> float:
        return 15_000

    def missing(self, store: Store) -> Work:
        catalogue = self.catalogue
        items = []
        inputs: list[str] = []
        for bucket, names, rows in unseen_reviews(catalogue, store, Catalogue.ids_with_products):
            inputs += names.values()
            if len(rows):
                reviews = catalogue.take(bucket, rows, ["product_id", "text_key"])
                new, _ = unstored(_sets_and_keys(catalogue, self.stored, bucket, reviews)[1], store.keys(bucket, KEY))
                items += [Item(Task(bucket, chosen), chosen.rows) for chosen in row_slices([*names], rows[new])]
        return Work(items=items, covers=catalogue.id, inputs=inputs)

    @contextmanager
    def with_staged_files(self, engine: Engine, items: list[Item]) -> Iterator[tuple[Self, list[Item]]]:
        wanted = [self.stored.file] if items else []
        yield (
            replace(self, files=engine.stage_files(f"topics-{self.stored.card.id}", self.stored.folder, wanted)),
            items,
        )

    def read(self, task: Task) -> pa.Table:
        return self.catalogue.read_slice(task.what, ["product_id", "text_key", "title", "text"])

    def transform(self, task: Task, rows: pa.Table) -> pa.Table:
        models = _loaded(self.stored.card.model_dump_json(), self.files)
        numbers, keys = _sets_and_keys(self.catalogue, self.stored, task.bucket, rows)
        tables = []
        for number in np.unique(numbers).tolist():
            own = rows.filter(numbers == number)
            if model := models[number]:
                mentions = model.mentions_in(
                    documents_of(own), passages_in(self.passages, task.bucket, own["text_key"])
                )
            else:
                mentions = pa.array([[]] * len(own), pa.list_(MENTION))
            tables.append(pa.table({"key": keys.filter(numbers == number), "mentions": mentions}))
        return pa.concat_tables(tables)

    @classmethod
    def retained(cls, in_use: InUse) -> Iterator[Retention]:
        for stored in filter(None, (StoredTopics.within(model.folder) for model in in_use.models)):
            for read in Embed.retained(in_use):
                yield Retention(_store_name(stored, read.fingerprint), partial(_live_keys, in_use.catalogue, stored))


@dataclass(frozen=True)
class Topics:
    """A model's topics, and the passages of the catalogue that raise them."""

    catalogue: Catalogue
    stored: StoredTopics
    store: Store

    def of(self, bucket: int, reviews: pa.Table) -> pa.Table:
        """Returns each review's `mentions`, and the number of its `topic_set`."""
        numbers, keys = _sets_and_keys(self.catalogue, self.stored, bucket, reviews)
        return self.store.lookup(bucket, keys).select(["mentions"]).append_column("topic_set", [numbers])


def assign_topics(engine: Engine, catalogue: Catalogue, stored: StoredTopics, passages: Store) -> Topics:
    store, _ = run_stage(engine, AssignTopics(catalogue, stored, StagedFiles(stored.folder), passages))
    return Topics(catalogue, stored, store)


def _store_name(stored: StoredTopics, of_passages: str) -> str:
    return fingerprint(VERSION, stored.card.id, of_passages)


def _live_keys(catalogue: Catalogue, stored: StoredTopics, bucket: int) -> pa.Array:
    if bucket not in catalogue.buckets:
        return pa.array([], KEY)
    return _sets_and_keys(catalogue, stored, bucket, catalogue.reviews(bucket, ["product_id", "text_key"]))[1]


def _sets_and_keys(
    catalogue: Catalogue, stored: StoredTopics, bucket: int, reviews: pa.Table
) -> tuple[np.ndarray, pa.Array]:
    """Returns the number of each review's set of topics, and the key of its row: a hash of that and of its text."""
    numbers = pc.index_in(catalogue.categories(bucket, reviews), pa.array(stored.card.categories)).fill_null(0)
    keys = keys_of(reviews["text_key"].combine_chunks().cast(pa.binary()), numbers.cast(pa.string()).cast(pa.binary()))
    return numbers.to_numpy(), keys


@lru_cache(maxsize=1)
def _loaded(card: str, files: StagedFiles) -> list[TopicModel | None]:
    return StoredTopics(files.opened(), TopicCard.model_validate_json(card)).load()
