"""The table of word vectors that the next model will be trained with."""

import shutil
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from model.errors import UserError
from model.keys import KEY, draws_of, file_key, fingerprint, key_of
from model.progress import log
from model.vectors.files import read_vectors
from model.vectors.settings import EmbeddingSettings
from model.vectors.table import WordVectors
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.reading import StoredReader
from pipelines.registry.vector_table import VectorTable, id_of
from pipelines.shards.store import Store
from pipelines.workspace import atomic
from pipelines.workspace.workspace import Workspace

VERSION = 1


def prepare_vectors(
    workspace: Workspace,
    catalogue: Catalogue,
    tokens: Store,
    settings: EmbeddingSettings,
    force: bool = False,
    reader: StoredReader | None = None,
) -> VectorTable:
    """Takes the user's file, or the reader's word vectors, or for want of both trains some. Hold the lock `train`.

    The last table serves if it was made from the same things.
    """
    path = None if settings.path is None else workspace.local(settings.path)
    if path is None and reader:
        origin = fingerprint(VERSION, reader.card.id)
    elif path is None:
        sample = _sample(catalogue, settings.max_texts)
        texts = key_of(*(key for keys in sample.values() for key in keys.to_pylist())).hex()
        origin = fingerprint(VERSION, asdict(settings), tokens.folder.name, texts)
    elif path.is_file():
        origin = fingerprint(VERSION, file_key(path).hex())
    else:
        raise UserError(f"embedding.path names {path}, which is not a file. Correct it, or leave it out.")

    folder = workspace.vectors / origin
    if force or not (folder / "id").exists() or id_of(folder).encode() != (folder / "id").read_bytes():
        if path is None and reader:
            table = WordVectors.of_reader(reader.load())
        elif path is None:
            from model.vectors.trained import train_vectors

            log.info("embed: training word vectors on %s texts", f"{sum(map(len, sample.values())):,}")
            table = train_vectors(partial(_texts, tokens, sample), settings)
        else:
            table = read_vectors(path)
        shutil.rmtree(workspace.vectors, ignore_errors=True)  # Models keep their own.
        with atomic.draft_folder(workspace.vectors) as draft:
            table.save(draft)
            (draft / "id").write_text(id_of(draft))
            draft.rename(folder)
    return VectorTable((folder / "id").read_text(), folder)


def _sample(catalogue: Catalogue, most: int) -> dict[int, pa.Array]:
    """About `most` distinct texts at the most, chosen and ordered by their keys."""
    total = sum(part.rows for part in (*catalogue.contents.reviews, *catalogue.contents.products))
    sample = {}
    for bucket in catalogue.buckets:
        keys = pc.unique(catalogue.documents(bucket, ["text_key"])["text_key"]).sort().cast(KEY)
        chosen = keys.filter(draws_of(keys) <= most / total)
        if len(chosen):
            sample[bucket] = chosen
    return sample


def _texts(tokens: Store, sample: dict[int, pa.Array]) -> Iterator[list[str]]:
    for bucket, keys in sample.items():
        documents = tokens.lookup(bucket, keys)["sentences"].combine_chunks()
        sentences = pa.ListArray.from_arrays(documents.offsets, pc.binary_join(documents.values, " "))
        yield from (text.split(" ") for text in pc.binary_join(sentences, " ").to_pylist() if text)
