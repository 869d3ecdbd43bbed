"""embed: reads every passage. It stores each one's vector, side and kind, and how much it tells."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from model.encoders.settings import FrozenEncoderSettings
from model.keys import fingerprint
from model.reading.reader import Encode
from model.reading.record import Passages
from model.text.documents import documents_of
from pipelines.engine.engine import Engine
from pipelines.engine.work import Item
from pipelines.registry.models import Model
from pipelines.registry.reading import StoredReader
from pipelines.shards.store import Store
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.encoding_stage import IS_ENCODED, EncodingStage
from pipelines.stages.stage import InUse, Retention, Task
from pipelines.stages.text_stage import TextStage
from pipelines.stages.tokenize import SentReader, Tokenize, spans_and_tokens
from pipelines.workspace.workspace import Workspace

VERSION = 1


@dataclass(frozen=True)
class Reading:
    """A model's reader, and what it has read."""

    reader: StoredReader
    encoder: EncoderSource
    share: float  # of the passages that the encoder reads. It is 0 if the encoder cannot be loaded
    store: Store

    @classmethod
    def stored(
        cls, workspace: Workspace, model: Model, settings: FrozenEncoderSettings, catalogue_id: str
    ) -> Self | None:
        """Opens what the last night with these settings left of that catalogue."""
        reader = StoredReader.within(model.folder) if settings.enabled else None
        if reader is None:
            return None
        encoder, folder = EncoderSource.of_text(settings, workspace), workspace.shard_folder / Embed.store
        usual, without_encoder = (
            cls(reader, encoder, share, Store.open(folder / store_name(reader, share)))
            for share in (reader.share_with(settings), 0.0)
        )
        has_loaded = reader.card.encoder == encoder.id and usual.store.covers == catalogue_id
        return without_encoder if without_encoder.store.covers == catalogue_id and not has_loaded else usual


@dataclass(frozen=True)
class Embed(TextStage, EncodingStage):
    reader: SentReader
    tokens: Store
    encoder: EncoderSource
    share: float

    name = "embed"
    store = "sentence-vectors"

    @property
    def fingerprint(self) -> str:
        return store_name(self.reader.stored, self.share)

    @property
    def rows_per_second(self) -> float:
        return 45_000

    @property
    def source(self) -> EncoderSource:
        return self.encoder

    @property
    def vector_size(self) -> int:
        return len(self.reader.load().centre)

    @contextmanager
    def with_staged_files(self, engine: Engine, items: list[Item]) -> Iterator[tuple[Self, list[Item]]]:
        if items:
            encoder = self.encoder.staged(engine) if self.share else self.encoder
            yield replace(self, reader=self.reader.staged(engine), encoder=encoder), items
        else:
            yield self, items

    def read(self, task: Task) -> pa.Table:
        rows = super().read(task)
        tokens = self.tokens.lookup(task.bucket, rows["text_key"].combine_chunks())["passages"]
        return rows.append_column("key", rows["text_key"]).append_column("tokens", tokens)

    def transform_with(self, rows: pa.Table, encode: Encode) -> pa.Table:
        reader = self.reader.load()
        passages = reader.quickly(*spans_and_tokens(rows["tokens"].combine_chunks()))
        passages = reader.checked(passages, documents_of(rows), self.share, encode)
        is_encoded = np.bincount(passages.owners[passages.is_encoded], minlength=len(rows)) > 0
        return pa.table({"key": rows["key"], "passages": passages.as_lists(len(rows)), IS_ENCODED: is_encoded})

    @classmethod
    def retained(cls, in_use: InUse) -> Iterator[Retention]:
        for tokenize in Tokenize.in_use(in_use):
            stored = tokenize.reader.stored
            for settings in in_use.encoders:
                yield Retention(store_name(stored, stored.share_with(settings)), tokenize.live_keys)
            # The last night may have had no encoder.
            without_encoder = in_use.workspace.shard_folder / cls.store / store_name(stored, 0.0)
            if (without_encoder.manifest() or {}).get("covers") == in_use.catalogue.id:
                yield Retention(without_encoder.name, tokenize.live_keys)


def passages_in(store: Store, bucket: int, keys: pa.ChunkedArray) -> Passages:
    """Returns the passages of the texts with these keys."""
    return Passages.from_lists(store.lookup(bucket, keys.combine_chunks(), ["passages"])["passages"].combine_chunks())


def store_name(reader: StoredReader, share: float) -> str:
    return fingerprint(VERSION, reader.card.id, share)
