"""The stages tokenize and embed, beside model2vec and sentence-transformers. All are loaded, and have the same cores.

The stages go from stored texts to stored readings. The others are given passages, and store nothing.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
from sentence_transformers import SentenceTransformer

from benchmarks.catalogues import print_table
from benchmarks.reading.shops import Shop
from benchmarks.reading.static_models import DEFAULT, static_models
from benchmarks.speed_network import timed
from model.revisions import name_and_commit
from model.text.documents import documents_of
from model.text.split import split
from pipelines.engine.engine import Engine, cores
from pipelines.stages.embed import Embed
from pipelines.stages.sentence_encoding import encoded
from pipelines.stages.stage import run_stage
from pipelines.stages.tokenize import SentReader, Tokenize
from pipelines.workspace.workspace import Workspace

FOR_MODEL2VEC, FOR_TRANSFORMER = 100_000, 500
WARM_UP = ["It came on time, and it works well."] * 32
TRANSFORMER = "sentence-transformers"


def passages_of(shop: Shop) -> pa.Array:
    """Returns the passages of the catalogue's distinct texts, shuffled."""
    tables = [shop.catalogue.documents(bucket, ["title", "text"]) for bucket in shop.catalogue.buckets]
    documents = documents_of(pa.concat_tables(tables)).unique()
    passages = split(documents).texts(documents)
    return passages.take(np.random.default_rng(0).permutation(len(passages)))


def stage_seconds(shop: Shop, share: float) -> float:
    """The shards go to a folder of their own, which leaves the shop as it was."""
    reader = SentReader.of(shop.stored)
    reader.load().tokens_of(pa.array(WARM_UP))
    if share:
        encoded(shop.encoder, WARM_UP)

    def stages(engine: Engine) -> None:
        tokens, _ = run_stage(engine, Tokenize(shop.catalogue, reader), force=True)
        run_stage(engine, Embed(shop.catalogue, reader, tokens, shop.encoder, share), force=True)

    with TemporaryDirectory(dir=shop.workspace.root) as folder:
        return timed(lambda: stages(Engine(Workspace(folder), shop.settings.engine)))[0]


def encoding_seconds(model: Any, passages: pa.Array) -> tuple[int, float]:
    texts = passages.to_pylist()
    model.encode(WARM_UP)
    return len(texts), timed(lambda: model.encode(texts))[0]


def print_speeds(shop: Shop, cache: Path, with_encoder: bool) -> None:
    static = static_models(shop.encoder, cache)[DEFAULT].model
    name, commit = name_and_commit(shop.encoder.opened())
    transformer = SentenceTransformer(name, revision=commit, device="cpu")
    passages = passages_of(shop)

    shares = {"tokenize and embed": 0.0, "The same again, with the words already cut": 0.0}
    if with_encoder:
        shares[f"The same, with the encoder reading {shop.share:.1%}"] = shop.share
    found = {way: (len(passages), stage_seconds(shop, share)) for way, share in shares.items()}
    found[DEFAULT] = encoding_seconds(static, passages[:FOR_MODEL2VEC])
    found[TRANSFORMER] = encoding_seconds(transformer, passages[:FOR_TRANSFORMER])

    rates = {way: count / seconds for way, (count, seconds) in found.items()}
    rows = [
        [way, f"{found[way][0]:,}", f"{rate:,.0f}", f"{rate / rates[TRANSFORMER]:.1f}"] for way, rate in rates.items()
    ]
    header = [f"{shop.workspace.root.name}, on {cores()} cores", "Passages", "A second", f"Times {TRANSFORMER}"]
    print_table([header, *rows])
