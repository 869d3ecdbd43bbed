"""tokenize: each distinct text of a bucket, as sentences of tokens."""

from dataclasses import asdict
from functools import partial

import pyarrow as pa

from model.keys import KEY, fingerprint
from model.text import TextSettings, documents_of, sentences_of
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.runner import Engine
from pipelines.engine.work import Item
from pipelines.shards.folder import Part, ShardFolder
from pipelines.shards.row_slice import RowSlice, row_slices
from pipelines.shards.store import Store, unstored

VERSION = 1


def tokens_folder(shards: ShardFolder, settings: TextSettings) -> ShardFolder:
    return shards / "tokens" / fingerprint(VERSION, asdict(settings))


def tokenize_table(documents: pa.Table, settings: TextSettings) -> pa.Table:
    return pa.table({"key": documents["text_key"], "sentences": sentences_of(documents_of(documents), settings)})


def tokenize(engine: Engine, catalogue: Catalogue, settings: TextSettings, force: bool = False) -> tuple[Store, int]:
    """The store, and how many texts were new to it."""
    folder = tokens_folder(engine.shards, settings)
    with engine.workspace.lock(f"tokens-{folder.name}"):
        store, items = Store.open(folder, force), []
        for bucket in catalogue.buckets:
            keys = catalogue.documents(bucket, ["text_key"])["text_key"].combine_chunks()
            rows = unstored(keys, store.keys(bucket, KEY))[0]
            items += [Item(chosen, chosen.rows) for chosen in row_slices(catalogue.parts(bucket), rows)]
        perform = partial(_tokenize_rows, catalogue.folder, Store(folder), settings)
        parts = engine.run("tokenize", perform, items, "texts", per_second=10_000)
        return store.commit(parts, catalogue.id), sum(item.rows for item in items)


def _tokenize_rows(source: ShardFolder, store: Store, settings: TextSettings, chosen: RowSlice) -> Part:
    return store.write(chosen.bucket, tokenize_table(chosen.read(source, ["text_key", "title", "text"]), settings))
