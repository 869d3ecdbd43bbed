"""Each distinct text's sketch, by which publishing finds near-duplicates. It is too little work to start Beam for."""

from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa

from model.display.near_duplicates import sketches_of
from model.keys import fingerprint
from model.progress import Progress
from model.text import documents_of
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.runner import threads
from pipelines.shards.folder import Part, ShardFolder
from pipelines.shards.row_slice import RowSlice, row_slices
from pipelines.shards.store import Store, unstored
from pipelines.workspace.workspace import Workspace

VERSION = 1


def sketches_folder(shards: ShardFolder) -> ShardFolder:
    return shards / "sketches" / fingerprint(VERSION)


def sketch_table(documents: pa.Table) -> pa.Table:
    sketches = sketches_of(documents_of(documents))
    column = pa.FixedSizeBinaryArray.from_buffers(
        pa.binary(sketches[0].nbytes), len(sketches), [None, pa.py_buffer(sketches.astype("<u2"))]
    )
    return pa.table({"key": documents["text_key"], "sketch": column})


def sketch(workspace: Workspace, catalogue: Catalogue) -> Store:
    with workspace.lock("sketches"), ThreadPoolExecutor(threads()) as pool:
        store, work = Store.open(sketches_folder(workspace.shard_folder)), list[RowSlice]()
        for bucket in catalogue.buckets:
            keys = catalogue.reviews(bucket, ["text_key"])["text_key"].combine_chunks()
            work += row_slices(catalogue.review_parts(bucket), unstored(keys, store.keys(bucket, keys.type))[0])

        def write(chosen: RowSlice) -> Part:
            return store.write(
                chosen.bucket, sketch_table(chosen.read(catalogue.folder, ["text_key", "title", "text"]))
            )

        parts, progress = [], Progress("publish: sketching texts", "parts", len(work))
        for part in pool.map(write, work):
            parts.append(part)
            progress.reach(len(parts))
        return store.commit(parts, catalogue.id)
