"""The encoders against the plain ways to do the same. All are loaded and warm, and have all the cores.

python -m benchmarks.speed_encoders FOLDER_OF_JPEGS

By itself it measures only the photos. `make bench` measures both encoders.
"""

import json
import os
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from PIL import Image
from sentence_transformers import SentenceTransformer
from transformers import AutoImageProcessor, AutoModel

from benchmarks.photo_copies import PHONE_PIXELS, write_copy
from benchmarks.speed_network import timed
from model.device import has_bfloat16
from model.encoders.photo_encoder import PIXELS
from model.encoders.settings import FrozenEncoderSettings, fastest_precision
from model.keys import KEY, file_key
from model.pretrained import from_cache_or_hub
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
PHOTOS = 64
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
    """Times the photos as they are, and altered copies of the first few at the size of a phone's."""
    source, size = EncoderSource.of_photos(SETTINGS, workspace), {"height": PIXELS, "width": PIXELS}
    processor = from_cache_or_hub(AutoImageProcessor.from_pretrained, source.name, size=size, do_center_crop=False)
    dtypes = [torch.float32, torch.bfloat16] if has_bfloat16() else [torch.float32]
    networks = [from_cache_or_hub(AutoModel.from_pretrained, source.name, dtype=dtype).eval() for dtype in dtypes]

    def plain_loop(network: Any, paths: list[Path]) -> None:
        for start in range(0, len(paths), PLAIN_BATCH):
            batch = [Image.open(path).convert("RGB") for path in paths[start : start + PLAIN_BATCH]]
            with torch.inference_mode():
                network(**processor(batch, return_tensors="pt").to(network.dtype))

    def ways(paths: list[Path]) -> list[Callable[[], Any]]:
        files = pa.table({"path": list(map(str, paths)), "key": pa.array(map(file_key, paths), KEY)})
        stage = EncodePhotos("", files, "cpu", source)
        ours = partial(run_stage, Engine(workspace, EngineSettings()), stage, force=True)
        return [ours, *(partial(plain_loop, network, paths) for network in networks)]

    for warm_up in ways(photos[:PLAIN_BATCH]):
        warm_up()
    large = [
        write_copy(photo, workspace.root / "phone" / f"{number}.jpg", PHONE_PIXELS, number)
        for number, photo in enumerate(photos[:PLAIN_BATCH])
    ]
    return _rates(len(photos), *ways(photos)) | {"phone_sized": _rates(len(large), *ways(large))}


def _rates(count: int, *ways: Callable[[], Any]) -> dict[str, Any]:
    """The ways are ours, the plain one, and perhaps the plain one in bfloat16."""
    turns = [[timed(way)[0] for way in ways] for _ in range(TURNS)]
    ours, plain, *rounded = (count / statistics.median(seconds) for seconds in zip(*turns, strict=True))
    figures = {"speedup": ours / plain, "rate": ours, "plain_rate": plain}
    if rounded:
        figures |= {"speedup_over_bfloat16": ours / rounded[0], "bfloat16_plain_rate": rounded[0]}
    return figures


if __name__ == "__main__":
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    with tempfile.TemporaryDirectory() as folder:
        found = sorted(Path(sys.argv[1]).resolve().rglob("*.jpg"))[:PHOTOS]
        print(json.dumps(photo_figures(Workspace(folder), found), indent=2))
