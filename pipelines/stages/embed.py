"""embed: one fp16 vector for each distinct word, from a frozen table."""

from collections.abc import Iterable
from functools import lru_cache, partial

import pyarrow as pa
import pyarrow.compute as pc

from model.keys import fingerprint
from model.vectors.table import WordVectors
from pipelines.engine.runner import Engine
from pipelines.engine.staged_files import StagedFiles
from pipelines.engine.work import Item
from pipelines.registry.vectors import VectorTable
from pipelines.shards.folder import Part, ShardFolder
from pipelines.shards.store import Store, unstored

VERSION = 1
WORDS_IN_A_PART = 16_384


def embed_table(words: pa.Array, table: WordVectors) -> pa.Table:
    vectors = table.lookup(words)
    return pa.table({"key": words, "vector": pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])})


def words_folder(shards: ShardFolder, tokens: ShardFolder, table: VectorTable) -> ShardFolder:
    return shards / "words" / fingerprint(VERSION, table.id, tokens.name)


def words_in(tokens: ShardFolder, parts: Iterable[str]) -> pa.Array:
    found: set[str] = set()
    for part in parts:
        sentences = tokens.read(part, ["sentences"])["sentences"]
        found.update(pc.unique(pc.list_flatten(sentences, recursive=True)).to_pylist())
    return pa.array(sorted(found), pa.string())


def embed(engine: Engine, tokens: Store, table: VectorTable, force: bool = False) -> tuple[Store, int]:
    """The store, and how many words were new to it."""
    folder = words_folder(engine.shards, tokens.folder, table)
    with engine.workspace.lock(f"words-{folder.name}"):
        store = Store.open(folder, force)
        unread = sorted({part.name for part in tokens.parts} - set(store.inputs))
        found = words_in(tokens.folder, unread)
        words = found.take(unstored(found, store.keys(0, pa.string()))[0]).to_pylist()
        chunks = [words[start : start + WORDS_IN_A_PART] for start in range(0, len(words), WORDS_IN_A_PART)]
        items = [Item(chunk, len(chunk)) for chunk in chunks]
        staged = engine.stage_files(f"vectors-{table.id}", table.folder, table.folder.iterdir() if items else ())
        parts = engine.run("embed", partial(_embed_words, Store(folder), staged), items, "words", per_second=20_000)
        return store.commit(parts, tokens.covers, inputs=unread), len(words)


@lru_cache(maxsize=1)
def _loaded(table: StagedFiles) -> WordVectors:
    return WordVectors.load(table.opened())


def _embed_words(store: Store, table: StagedFiles, words: list[str]) -> Part:
    return store.write(0, embed_table(pa.array(words, pa.string()), _loaded(table)))
