"""The encoders against the plain ways to do the same. All are loaded and warm, and have all the cores."""

import statistics
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from PIL import Image
from sentence_transformers import SentenceTransformer
from transformers import AutoImageProcessor, AutoModel

from benchmarks.speed_network import timed
from model.encoders.photo_encoder import PIXELS
from model.encoders.settings import FrozenEncoderSettings, fastest_precision
from model.keys import KEY, file_key
from model.text.split import split
from pipelines.engine.engine import Engine
from pipelines.engine.settings import EngineSettings
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.photo_vectors import EncodePhotos
from pipelines.stages.sentence_encoding import sentence_encoder
from pipelines.stages.stage import run_stage
from pipelines.workspace.workspace import Workspace

SETTINGS = replace(FrozenEncoderSettings(), precision=fastest_precision())
PLAIN_BATCH = 16
TURNS = 3


def sentence_figures(workspace: Workspace, reviews: Path, count: int) -> dict[str, Any]:
    texts = pq.read_table(reviews, columns=["text"])["text"].drop_null()
    draw = np.random.default_rng(0)
    drawn = texts.take(draw.permutation(len(texts))[:count]).combine_chunks()
    distinct = split(drawn).texts(drawn).unique()
    passages = distinct.take(draw.permutation(len(distinct))[:count]).to_pylist()
    encoder = sentence_encoder(EncoderSource.of_text(SETTINGS, workspace))
    plain = SentenceTransformer(SETTINGS.text, device="cpu")
    some = passages[:200]
    cosines = (plain.encode(some, normalize_embeddings=True) * encoder.encode(some)).sum(1)
    rates = _rates(len(passages), lambda: encoder.encode(passages), lambda: plain.encode(passages))
    return rates | {"precision": SETTINGS.precision, "median_cosine": float(np.median(cosines))}


def photo_figures(workspace: Workspace, photos: list[Path]) -> dict[str, Any]:
    files = pa.table({"path": list(map(str, photos)), "key": pa.array(map(file_key, photos), KEY)})
    stage = EncodePhotos("", files, "cpu", EncoderSource.of_photos(SETTINGS, workspace))
    size = {"height": PIXELS, "width": PIXELS}
    processor = AutoImageProcessor.from_pretrained(SETTINGS.photos, size=size, do_center_crop=False)
    network = AutoModel.from_pretrained(SETTINGS.photos).eval()

    def plain_loop(paths: list[Path]) -> None:
        for start in range(0, len(paths), PLAIN_BATCH):
            batch = [Image.open(path).convert("RGB") for path in paths[start : start + PLAIN_BATCH]]
            with torch.inference_mode():
                network(**processor(batch, return_tensors="pt"))

    _run(workspace, replace(stage, files=files[:4]))
    plain_loop(photos[:4])
    return _rates(len(photos), lambda: _run(workspace, stage), lambda: plain_loop(photos))


def _run(workspace: Workspace, stage: EncodePhotos) -> None:
    run_stage(Engine(workspace, EngineSettings()), stage, force=True)


def _rates(count: int, ours: Callable[[], Any], plain: Callable[[], Any]) -> dict[str, Any]:
    turns = [(timed(ours)[0], timed(plain)[0]) for _ in range(TURNS)]
    our_seconds, plain_seconds = map(statistics.median, zip(*turns, strict=True))
    return {"speedup": plain_seconds / our_seconds, "rate": count / our_seconds, "plain_rate": count / plain_seconds}
