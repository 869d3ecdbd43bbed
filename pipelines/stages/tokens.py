"""tokenize: each distinct text of a bucket, as sentences of tokens."""

from dataclasses import asdict
from functools import partial

import numpy as np
import pyarrow as pa

from model.keys import KEY, fingerprint
from model.text import TextSettings, documents_of, sentences_of
from pipelines.catalogue import Catalogue
from pipelines.engine.runner import Engine
from pipelines.engine.work import Item
from pipelines.shards import Part, ShardFolder
from pipelines.store import Missing, Store

VERSION = 1


def tokens_fingerprint(settings: TextSettings) -> str:
    return fingerprint(VERSION, asdict(settings))


def tokenize_table(documents: pa.Table, settings: TextSettings) -> pa.Table:
    return pa.table({"key": documents["text_key"], "sentences": sentences_of(documents_of(documents), settings)})


def tokenize(engine: Engine, catalogue: Catalogue, settings: TextSettings, force: bool = False) -> tuple[Store, int]:
    """The store, and how many texts were new to it."""
    name = tokens_fingerprint(settings)
    with engine.workspace.lock(f"tokens-{name}"):
        store = Store.open(engine.shards / "tokens" / name, force)
        items = []
        for bucket in catalogue.buckets:
            missing = Missing(store.keys(bucket, KEY))
            for part in catalogue.parts(bucket):
                rows = missing.rows(catalogue.read(part, ["text_key"])["text_key"].combine_chunks())
                if len(rows):
                    items.append(Item((part, rows), len(rows)))
        perform = partial(_tokenize_part, catalogue.folder, Store(store.folder), settings)
        parts = engine.run("tokenize", perform, items, "texts", per_second=10_000)
        return store.commit(parts), sum(item.rows for item in items)


def _tokenize_part(source: ShardFolder, store: Store, settings: TextSettings, what: tuple[Part, np.ndarray]) -> Part:
    part, rows = what
    documents = source.read(part.name, ["text_key", "title", "text"]).take(rows)
    return store.write(part.bucket, tokenize_table(documents, settings))
