"""`premise doctor --benchmark`: times each model on synthetic input, and checks it against float32 on the CPU."""

import copy
import csv
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
import torch

from flows.settings.settings import Settings
from model.device import LEAST_COSINE, best_device, least_cosine
from model.encoders.photo_encoder import PhotoEncoder
from model.encoders.sentence_encoder import SentenceEncoder
from model.errors import UserError
from model.examples import Inputs
from model.explanation.scorer import Document, Scorer
from model.networks.batches import batch_of
from model.networks.scoring import logits_of
from model.photos.batches import Batcher
from model.photos.detector import Regions
from model.photos.loading import load_detector
from model.premise.network import Premise
from model.rankers.networks import PremiseRanker
from model.vectors.table import WordVectors
from pipelines.demo.synthetic import write_catalogue
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.regions import with_local_weights
from pipelines.workspace.workspace import Workspace

CPU = torch.device("cpu")
WORD_SIZE = 100
# A GPU is timed on this many times as much as a CPU. Only the first share is compared, since the CPU is slow.
GPU_FACTOR = 32
TEXTS = 256
PHOTOS = 4

T = TypeVar("T")
# From some inputs to a row of numbers for each.
Run = Callable[[Sequence[T]], np.ndarray]


def benchmarks(workspace: Workspace, settings: Settings) -> dict[str, Callable[[], Iterator[str]]]:
    """Returns a check for each model that the settings use."""
    checks = {"PREMISE network": _network}
    if settings.encoders.enabled:
        checks["sentence encoder"] = _sentence_encoder
    if settings.photos.detector != "none":
        checks |= {"photo encoder": _photo_encoder} if settings.encoders.enabled else {}
        checks["detector"] = _detector
    return {name: partial(_with_inputs, check, workspace, settings) for name, check in checks.items()}


def _with_inputs(check: Callable[..., Iterator[str]], workspace: Workspace, settings: Settings) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_catalogue(folder, products=16)
        with (folder / "reviews.csv").open(encoding="utf-8", newline="") as file:
            texts = [row["text"] for row in csv.DictReader(file)]
        yield from check(workspace, settings, texts[:TEXTS], sorted(folder.glob("photos/*"))[:PHOTOS])


def _network(workspace: Workspace, settings: Settings, texts: list[str], photos: list[Path]) -> Iterator[str]:
    torch.manual_seed(0)
    inputs = Inputs(WORD_SIZE, 0, product_text=True, product_photos=False)
    on_cpu = Premise(replace(settings.network, precision="float32"), inputs)
    words = sorted(set(" ".join(texts).lower().split()))
    table = np.random.default_rng(0).normal(size=(len(words), WORD_SIZE)).astype(np.float16)
    scorer = Scorer(PremiseRanker(on_cpu), settings.text, WordVectors(pa.array(words), table, table[:0]))
    product = Document(None, texts[0])
    reviews = [Document(None, text) for text in texts]
    on_cpu.calibrate(batch_of(scorer.examples(product, reviews), np.arange(len(reviews)), CPU))

    def scores(network: Premise, some: Sequence[Document]) -> np.ndarray:
        """All the scores make one row. It is centred, since only their differences rank."""
        logits = logits_of(network, scorer.examples(product, some))
        return (logits - logits.mean())[None]

    device = best_device()
    network = copy.deepcopy(on_cpu).to(device)
    network.settings = settings.network
    reference = None if device == CPU and network.settings == on_cpu.settings else lambda: partial(scores, on_cpu)
    yield "It has seeded weights, and the sizes in [network]"
    yield from measured(partial(scores, network), reference, reviews, "reviews", device)


def _sentence_encoder(workspace: Workspace, settings: Settings, texts: list[str], photos: list[Path]) -> Iterator[str]:
    source = EncoderSource.of_text(settings.encoders, workspace)
    encoder = SentenceEncoder(source.opened(), best_device(), source.precision)
    dtype = encoder.network.dtype
    reference = None if dtype == torch.float32 else lambda: SentenceEncoder(source.opened(), CPU, "float32").encode
    yield f"{source.name}, in {str(dtype).removeprefix('torch.')}"
    yield from measured(encoder.encode, reference, texts, "passages", encoder.device)


def _photo_encoder(workspace: Workspace, settings: Settings, texts: list[str], photos: list[Path]) -> Iterator[str]:
    source = EncoderSource.of_photos(settings.encoders, workspace)
    encoder = PhotoEncoder(source.opened(), best_device(settings.photos.device), source.precision)

    def vectors(one: PhotoEncoder, paths: Sequence[Path]) -> np.ndarray:
        return np.array(one.encode(paths)).reshape(len(paths), -1)

    is_reference = encoder.device == CPU and encoder.dtype == torch.float32
    reference = None if is_reference else lambda: partial(vectors, PhotoEncoder(source.opened(), CPU, "float32"))
    yield source.name
    yield from measured(partial(vectors, encoder), reference, photos, "photos", encoder.device)


def _detector(workspace: Workspace, settings: Settings, texts: list[str], photos: list[Path]) -> Iterator[str]:
    detection = with_local_weights(settings.photos.detection, workspace)

    def on(device: torch.device) -> Run[Path]:
        batcher = Batcher(load_detector(detection, device))
        return lambda paths: np.array([_mean_features(found) for found in batcher.detect(paths)])

    device = best_device(settings.photos.device)
    yield detection.detector
    yield from measured(on(device), None if device == CPU else lambda: on(CPU), photos, "photos", device)


def _mean_features(found: Regions | str) -> np.ndarray:
    """Rounding may reorder the regions, so their mean is compared."""
    if isinstance(found, str):
        raise UserError(f"A synthetic photo got the status {found!r}. Set photos.device = cpu.")
    return found.features.mean(0, dtype=np.float32)


def measured(
    run: Run[T], reference: Callable[[], Run[T]] | None, inputs: Sequence[T], unit: str, device: torch.device
) -> Iterator[str]:
    """`reference` loads the model in float32 on the CPU. It is None if that is what `run` is."""
    found = run(inputs)  # It also warms the device up.
    timed = [*inputs] * (1 if device == CPU else GPU_FACTOR)
    started = time.perf_counter()
    run(timed)
    yield f"{len(timed) / (time.perf_counter() - started):,.1f} {unit} a second, on {device.type}"
    if reference is None:
        yield "That is float32 on the CPU, so there is nothing to compare it with"
        return
    cosine = least_cosine(found, reference()(inputs))
    if not cosine >= LEAST_COSINE:
        raise UserError(
            f"On {device.type}, its result differs from that in float32 on the CPU: the cosine is {cosine:.4f}, and "
            f"should be {LEAST_COSINE} or more. Set engine.device = cpu, and encoders.precision and "
            "network.precision to float32."
        )
    yield f"It agrees with float32 on the CPU: the least cosine is {cosine:.5f}"
