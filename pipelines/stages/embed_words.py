"""embed-words: one half-precision vector for each distinct word, from a frozen table. All words lie in bucket 0."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from model.keys import fingerprint
from model.vectors.table import WordVectors
from pipelines.engine.caches import kept
from pipelines.engine.engine import Engine
from pipelines.engine.staged_files import StagedFiles
from pipelines.engine.work import Item
from pipelines.registry.vector_table import VectorTable
from pipelines.shards.store import Store, unstored
from pipelines.stages.stage import InUse, Retention, Stage, Task, Work, run_stage
from pipelines.stages.tokenize_words import TokenizeWords

VERSION = 1
WORDS_IN_A_PART = 16_384


@dataclass(frozen=True)
class EmbedWords(Stage[Work]):
    tokens: Store
    table_id: str
    table_files: StagedFiles

    name = "embed-words"
    store = "words"
    unit = "words"

    @classmethod
    def of(cls, tokens: Store, table: VectorTable) -> Self:
        return cls(tokens, table.id, StagedFiles(table.folder))

    @property
    def fingerprint(self) -> str:
        return fingerprint(VERSION, self.table_id, self.tokens.folder.name)

    @property
    def rows_per_second(self) -> float:
        return 50_000

    def missing(self, store: Store) -> Work:
        unread = sorted({part.name for part in self.tokens.parts} - set(store.inputs))
        found = self._words_in(unread)
        new_rows, _ = unstored(found, store.keys(0, pa.string()))
        words = found.take(new_rows).to_pylist()
        chunks = [words[start : start + WORDS_IN_A_PART] for start in range(0, len(words), WORDS_IN_A_PART)]
        items = [Item(Task(0, chunk), len(chunk)) for chunk in chunks]
        return Work(items=items, covers=self.tokens.covers, inputs=[part.name for part in self.tokens.parts])

    @contextmanager
    def with_staged_files(self, engine: Engine, items: list[Item]) -> Iterator[tuple[Self, list[Item]]]:
        folder = self.table_files.root
        files = engine.stage_files(f"vectors-{self.table_id}", folder, folder.iterdir() if items else ())
        yield replace(self, table_files=files), items

    def read(self, task: Task) -> pa.Table:
        return pa.table({"key": pa.array(task.what, pa.string())})

    def transform(self, task: Task, rows: pa.Table) -> pa.Table:
        words = rows["key"].combine_chunks()
        vectors = _loaded(self.table_files).lookup(words)
        return pa.table({"key": words, "vector": pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])})

    @classmethod
    def retained(cls, in_use: InUse) -> Iterator[Retention]:
        """A word is kept only while a text has it, since a rare one, such as a name, is part of a removed review."""
        shards = in_use.workspace.shard_folder
        pairs = [(model.text_settings, model.vectors) for model in in_use.models if model.text_settings]
        for settings, table in dict.fromkeys(pairs):
            tokens = TokenizeWords(in_use.catalogue, settings).folder(shards)
            if table and tokens.manifest():
                yield cls.of(Store.open(tokens), table)._retention()

    def _retention(self) -> Retention:
        parts = [part.name for part in self.tokens.parts]
        live_keys = lru_cache(maxsize=1)(lambda bucket: self._words_in(parts))
        return Retention(self.fingerprint, live_keys, WORDS_IN_A_PART, inputs=parts)

    def _words_in(self, token_parts: Iterable[str]) -> pa.Array:
        found: set[str] = set()
        for part in token_parts:
            sentences = self.tokens.folder.read(part, ["sentences"])["sentences"]
            found.update(pc.unique(pc.list_flatten(sentences, recursive=True)).to_pylist())
        return pa.array(sorted(found), pa.string())


def embed_words(engine: Engine, tokens: Store, table: VectorTable, force: bool = False) -> tuple[Store, int]:
    """Returns the store of word vectors, and how many words were new to it."""
    store, work = run_stage(engine, EmbedWords.of(tokens, table), force)
    return store, work.rows


@kept(1)
def _loaded(table_files: StagedFiles) -> WordVectors:
    return WordVectors.load(table_files.opened())
