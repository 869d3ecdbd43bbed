"""`premise doctor`: checks this machine before a night depends on it."""

import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow as pa
import torch
from PIL import Image

from flows.cli.device_benchmark import benchmarks
from flows.cli.printing import printable
from flows.settings.recipe import detection_settings
from flows.settings.settings import Settings
from model.cpu_only import is_cpu_forced
from model.device import UNUSABLE_GPU_REMEDY, best_device, kernel_failure, why_no_gpu
from model.errors import UserError
from model.photos.decoding import BadPhotoError, decode
from model.photos.loading import load_detector
from pipelines.catalogue.snapshots import Catalogues
from pipelines.engine.engine import cores
from pipelines.registry.models import Models
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.photo_vectors import photo_encoder
from pipelines.stages.regions import with_local_weights
from pipelines.stages.repair import discarding_damaged_shards
from pipelines.stages.sentence_encoding import sentence_encoder
from pipelines.workspace.workspace import Workspace


def doctor(workspace: Workspace, settings: Settings, photo: Path | None, benchmark: bool = False) -> None:
    """Every check runs, whatever the others find. The benchmark needs no workspace."""
    checks: dict[str, Callable[[], Iterator[str]]] = {"device": _device}
    if benchmark:
        checks |= benchmarks(workspace, settings)
    else:
        checks |= {
            "shards": lambda: _shards(workspace),
            "model": lambda: _model(workspace),
            "encoders": lambda: _encoders(workspace, settings),
            "detector": lambda: _detector(workspace, settings, photo),
        }
    failed = []
    for name, check in checks.items():
        try:
            verdict, lines = "ok", list(check())
        except (UserError, OSError) as error:
            verdict, lines = "FAILED", [str(error)]
            failed.append(name)
        print(f"{name}: {verdict}", *(f"  {printable(line)}" for line in lines), sep="\n", flush=True)
    if failed:
        raise UserError(f"These checks failed: {', '.join(failed)}. Each says above what to do.")


def _device() -> Iterator[str]:
    yield f"torch {torch.__version__}, {cores()} cores"
    if is_cpu_forced():
        yield "engine.device is cpu, so no GPU is used"
        return
    if not torch.cuda.is_available():
        yield f"Networks and detectors run on the CPU: {why_no_gpu()}"
        return
    for number in range(torch.cuda.device_count()):
        if failure := kernel_failure(number):
            raise UserError(f"torch {torch.__version__} cannot use GPU {number} ({failure}). {UNUSABLE_GPU_REMEDY}")
        gpu = torch.cuda.get_device_properties(number)
        yield f"GPU {number}: {gpu.name}, {gpu.total_memory / 2**30:.0f} GiB. A test kernel gave the right result"


def _shards(workspace: Workspace) -> Iterator[str]:
    if not workspace.settings.exists():
        raise UserError(f"{workspace.root} is no workspace. Check --workspace, or make it with `premise rank`.")
    shards, probe = workspace.shard_folder, f".doctor-{uuid.uuid4().hex}.parquet"
    try:
        shards.write(probe, pa.table({"probe": [1]}))
        shards.read(probe)
        shards.remove(probe)
    except OSError as error:
        raise UserError(f"Cannot write in {shards.path} ({error}). Check its mount or URL, and permissions.") from error
    free = "" if shards.url else f", with {shutil.disk_usage(shards.path).free / 2**30:,.0f} GiB free"
    yield f"{shards.url or shards.path} can be written and read{free}"
    if catalogue := Catalogues(shards).current():
        parts = catalogue.contents.reviews
        with discarding_damaged_shards(workspace):
            catalogue.read(parts[0])
        yield f"The catalogue has {sum(part.rows for part in parts):,} reviews"


def _model(workspace: Workspace) -> Iterator[str]:
    model = Models(workspace).current()
    if model is not None:
        model.require_intact()
        model.load()
    yield f"{model.id} loads" if model else "There is none yet"


def _encoders(workspace: Workspace, settings: Settings) -> Iterator[str]:
    encoders = settings.encoders
    if not encoders.enabled:
        yield "encoders.enabled is false, so reviews have only the cheap checks"
        return
    (vector,) = sentence_encoder(EncoderSource.of_text(encoders, workspace)).encode(["It works."])
    yield f"{encoders.text} gives a sentence {len(vector)} numbers"
    if settings.photos.detector != "none":
        encoder = photo_encoder(EncoderSource.of_photos(encoders, workspace), settings.photos.device)
        yield f"{encoders.photos} loads, on {encoder.device.type}"


def _detector(workspace: Workspace, settings: Settings, path: Path | None) -> Iterator[str]:
    """A pinned model's detector is the one that a night would use."""
    model = Models(workspace).find(settings.model.pinned)
    detection = with_local_weights(detection_settings(settings, model), workspace)
    if detection.detector == "none":
        yield "photos.detector is none, so photos are not read"
        return
    try:
        photo = decode(path) if path else Image.new("RGB", (detection.size, detection.size), "white")
    except BadPhotoError as error:
        raise UserError(f"Cannot use the photo {path}: {error}. Name a JPEG, PNG, WebP or GIF file.") from error
    detector = load_detector(detection, best_device(settings.photos.device))
    started = time.perf_counter()
    (found,) = detector.detect([detection.resized(photo)])
    seconds = time.perf_counter() - started
    yield f"{detection.detector}, with {detection.weights or 'its published weights'}, on {detector.device.type}"
    yield f"{len(found.classes)} regions of {found.features.shape[1]:,} features in {seconds:.1f} s"
    if path is None:
        yield "That was a blank photo. To see what it finds: premise doctor PHOTO"
        return
    for name, confidence, box in zip(found.classes, found.confidences, found.boxes * (photo.size * 2), strict=True):
        yield f"{confidence:4.0%} {name}, from ({box[0]:.0f}, {box[1]:.0f}) to ({box[2]:.0f}, {box[3]:.0f})"
