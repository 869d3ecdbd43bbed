"""topics: the clauses of each distinct review text that raise one of its category's topics, and its hazards."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import KEY, fingerprint, keys_of
from model.reading.reader import Encode
from model.reading.record import Passages
from model.text.documents import documents_of
from model.text.split import Spans
from model.topics.clauses import clauses_of
from model.topics.edits import Edit
from model.topics.mentions import MENTION, mentions_in
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.caches import kept
from pipelines.engine.engine import Engine
from pipelines.engine.staged_files import StagedFiles
from pipelines.engine.work import Item
from pipelines.registry.topics import FittedTopics, StoredTopics, TopicCard
from pipelines.shards.row_slice import row_slices
from pipelines.shards.store import Store, unstored
from pipelines.stages.embed import Embed, Reading
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.encoding_stage import IS_ENCODED, EncodingStage
from pipelines.stages.questions import answered
from pipelines.stages.stage import InUse, Retention, Task, Work, run_stage
from pipelines.stages.tokenize import SentReader
from pipelines.stages.unseen import unseen_reviews

VERSION = 7
# A smaller share of the encoder would cost time, and mend too few clauses to move a count.
LEAST_SHARE_FOR_CLAUSES = 0.02


@dataclass(frozen=True)
class SentTopics:
    """Stored topics, with the reader and the encoder that they were fitted with, as a worker gets them."""

    stored: StoredTopics
    files: StagedFiles
    reader: SentReader
    encoder: EncoderSource
    share: float  # of the clauses that the encoder reads. With 0, it is never loaded

    def staged(self, engine: Engine, with_reader: bool = True) -> Self:
        files = engine.stage_files(f"topics-{self.stored.card.id}", self.stored.folder, [self.stored.file])
        if not with_reader:
            return replace(self, files=files)
        encoder = self.encoder.staged(engine) if self.share else self.encoder
        return replace(self, files=files, reader=self.reader.staged(engine), encoder=encoder)

    def load(self) -> FittedTopics:
        return _loaded(self.stored.card.model_dump_json(), self.files)

    @property
    def close_share(self) -> float:
        """Where a passage must be read closely, the encoder reads them all, if there is one."""
        return 1.0 if self.share else 0.0

    def vectors_of(self, texts: pa.Array, encode: Encode) -> np.ndarray:
        return self.reader.load().read_at(Spans.whole(texts), texts, self.close_share, encode).vectors


@dataclass(frozen=True)
class AssignTopics(EncodingStage):
    catalogue: Catalogue
    sent: SentTopics
    passages: Store  # of the stage embed

    name = "topics"
    store = "topics"
    unit = "texts"

    @property
    def fingerprint(self) -> str:
        return _store_name(self.sent.stored, self.passages.folder.name, self.sent.share > 0)

    @property
    def rows_per_second(self) -> float:
        return 11_000

    @property
    def source(self) -> EncoderSource:
        return self.sent.encoder

    @property
    def vector_size(self) -> int:
        return len(self.sent.reader.load().centre)

    def missing(self, store: Store) -> Work:
        catalogue = self.catalogue
        items = []
        inputs: list[str] = []
        for bucket, names, rows in unseen_reviews(catalogue, store, Catalogue.ids_with_products):
            inputs += names.values()
            if len(rows):
                reviews = catalogue.take(bucket, rows, ["product_id", "text_key"])
                keys = _sets_and_keys(catalogue, self.sent.stored, bucket, reviews)[1]
                new, _ = unstored(keys, store.keys(bucket, KEY))
                items += [Item(Task(bucket, chosen), chosen.rows) for chosen in row_slices([*names], rows[new])]
        return Work(items=items, covers=catalogue.id, inputs=inputs)

    @contextmanager
    def with_staged_files(self, engine: Engine, items: list[Item]) -> Iterator[tuple[Self, list[Item]]]:
        yield replace(self, sent=self.sent.staged(engine)) if items else self, items

    def read(self, task: Task) -> pa.Table:
        rows = self.catalogue.read_pieces(task.what.pieces, ["product_id", "text_key", "title", "text"])
        numbers, keys = _sets_and_keys(self.catalogue, self.sent.stored, task.bucket, rows)
        passages = self.passages.lookup(task.bucket, rows["text_key"].combine_chunks(), ["passages"])["passages"]
        return pa.table(
            {"key": keys, "set": numbers, "title": rows["title"], "text": rows["text"], "passages": passages}
        )

    def transform_with(self, rows: pa.Table, encode: Encode) -> pa.Table:
        numbers = rows["set"].to_numpy()
        return pa.concat_tables(self._of_set(rows.filter(numbers == one), one, encode) for one in np.unique(numbers))

    def _of_set(self, rows: pa.Table, number: int, encode: Encode) -> pa.Table:
        sent, fitted = self.sent, self.sent.load()
        documents, passages = documents_of(rows), Passages.from_lists(rows["passages"].combine_chunks())
        is_encoded = np.zeros(len(rows), bool)

        def read(share: float, spans: Spans) -> Passages:
            found = sent.reader.load().read_at(spans, documents, share, encode)
            is_encoded[found.owners[found.is_encoded]] = True
            return found

        mentions = pa.array([[]] * len(rows), pa.list_(MENTION))
        if model := fitted.sets[sent.stored.card.categories[number]]:
            share = sent.share * (sent.share >= LEAST_SHARE_FOR_CLAUSES)
            clauses = clauses_of(documents, passages, partial(read, share))
            mentions = mentions_in(clauses, passages.owners, len(rows), model)
        hazards = fitted.hazards.reports_in(documents, passages, partial(read, sent.close_share))
        return pa.table({"key": rows["key"], "mentions": mentions, "hazards": hazards, IS_ENCODED: is_encoded})

    @classmethod
    def retained(cls, in_use: InUse) -> Iterator[Retention]:
        for stored in filter(None, (StoredTopics.within(model.folder) for model in in_use.models)):
            for read in Embed.retained(in_use):
                for has_encoder in (True, False):
                    name = _store_name(stored, read.fingerprint, has_encoder)
                    yield Retention(name, partial(_live_keys, in_use.catalogue, stored))


@dataclass(frozen=True)
class Topics:
    """A model's topics, the clauses of the catalogue that raise them, and the shop's edits."""

    catalogue: Catalogue
    sent: SentTopics
    store: Store
    edits: Sequence[Edit]

    @property
    def id(self) -> str:
        return fingerprint(self.store.folder.name, [(*edit[:-1], edit.vector.hex()) for edit in self.edits])

    def of(self, bucket: int, reviews: pa.Table) -> pa.Table:
        """Returns each review's `mentions` and `hazards`."""
        return self.store.lookup(bucket, _sets_and_keys(self.catalogue, self.sent.stored, bucket, reviews)[1])


def assign_topics(
    engine: Engine, catalogue: Catalogue, stored: StoredTopics, reading: Reading, edits: Sequence[Edit]
) -> Topics:
    sent = SentTopics(stored, StagedFiles(stored.folder), SentReader.of(reading.reader), reading.encoder, reading.share)
    store, _ = run_stage(engine, AssignTopics(catalogue, sent, reading.store))
    if examples := [edit.text for edit in edits if edit.is_example]:
        vectors = iter(sent.vectors_of(pa.array(examples), partial(answered, engine, "topics.csv", reading.encoder)))
        edits = [edit._replace(vector=next(vectors).tobytes()) if edit.is_example else edit for edit in edits]
    return Topics(catalogue, sent, store, edits)


def _store_name(stored: StoredTopics, of_passages: str, has_encoder: bool) -> str:
    return fingerprint(VERSION, stored.card.id, of_passages, has_encoder)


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


@kept(1)
def _loaded(card: str, files: StagedFiles) -> FittedTopics:
    return StoredTopics(files.opened(), TopicCard.model_validate_json(card)).load()
