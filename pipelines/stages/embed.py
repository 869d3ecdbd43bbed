"""embed: one fp16 vector for each distinct word, from a frozen table."""

from functools import lru_cache, partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from model.keys import fingerprint
from model.vectors.table import WordVectors
from pipelines.engine.runner import Engine
from pipelines.engine.work import Item
from pipelines.shards import Part
from pipelines.store import Store
from pipelines.vectors import VectorTable

VERSION = 1
WORDS_IN_A_PART = 16_384


def embed_table(words: pa.Array, table: WordVectors) -> pa.Table:
    vectors = table.lookup(words)
    return pa.table({"key": words, "vector": pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])})


def embed(engine: Engine, tokens: Store, table: VectorTable, force: bool = False) -> tuple[Store, int]:
    """The store, and how many words were new to it."""
    name = fingerprint(VERSION, table.id, Path(tokens.folder.path).name)
    with engine.workspace.lock(f"words-{name}"):
        store = Store.open(engine.shards / "words" / name, force)
        unread = sorted({part.name for part in tokens.parts} - set(store.inputs))
        found: set[str] = set()
        for part in unread:
            sentences = tokens.folder.read(part, ["sentences"])["sentences"]
            found.update(pc.unique(pc.list_flatten(sentences, recursive=True)).to_pylist())
        words = pa.array(sorted(found), pa.string())
        words = words.filter(pc.invert(pc.is_in(words, store.keys(0, pa.string())))).to_pylist()
        chunks = [words[start : start + WORDS_IN_A_PART] for start in range(0, len(words), WORDS_IN_A_PART)]
        items = [Item(chunk, len(chunk)) for chunk in chunks]
        perform = partial(_embed_words, Store(store.folder), table)
        parts = engine.run("embed", perform, items, "words", per_second=20_000)
        return store.commit(parts, inputs=unread), len(words)


@lru_cache(maxsize=1)
def _loaded(table: VectorTable) -> WordVectors:
    return WordVectors.load(table.folder)


def _embed_words(store: Store, table: VectorTable, words: list[str]) -> Part:
    return store.write(0, embed_table(pa.array(words, pa.string()), _loaded(table)))
