"""regions: the boxes and features of each distinct photo. A photo that cannot be decoded is a row with a status."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pyarrow as pa
import pyarrow.compute as pc

from model.keys import KEY, fingerprint
from model.photos.detector import PhotoSettings
from model.photos.loading import load_detector
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.caches import forget, kept
from pipelines.engine.engine import Engine
from pipelines.engine.staged_files import StagedFiles
from pipelines.engine.work import Cost
from pipelines.photos.files import photo_files
from pipelines.photos.settings import PhotoSection
from pipelines.photos.statuses import OK, STATUSES
from pipelines.shards.folder import ShardFolder
from pipelines.shards.store import Store
from pipelines.stages.model_revisions import pinned
from pipelines.stages.photo_stage import NOT_STAGED, PHOTOS_IN_A_PART, ROOT, PhotoStage
from pipelines.stages.stage import InUse, Retention, Task, run_stage
from pipelines.stages.usable_photos import Photos, recorded_photos
from pipelines.workspace.workspace import Workspace

if TYPE_CHECKING:
    from model.photos.batches import Batcher

VERSION = 1
SECONDS_TO_LOAD = 5
# The threads of a process share one loaded detector.
_ONE_DETECTOR = threading.Lock()

REGIONS = pa.schema(
    {
        "key": KEY,
        "status": pa.string(),
        "boxes": pa.list_(pa.list_(pa.float32(), 4)),
        "classes": pa.list_(pa.string()),
        "confidences": pa.list_(pa.float32()),
        "features": pa.list_(pa.float16()),  # region after region
    }
)


def regions_table(photos: pa.Table, batcher: "Batcher") -> pa.Table:
    rows = []
    found = batcher.detect([Path(path) for path in photos["path"].to_pylist()])
    for key, regions in zip(photos["key"].to_pylist(), found, strict=True):
        if isinstance(regions, str):
            rows.append({"key": key, "status": regions})
        else:
            arrays = {"boxes": regions.boxes.tolist(), "features": regions.features.ravel()}
            rows.append({"key": key, "status": OK, **regions._asdict(), **arrays})
    return pa.Table.from_pylist(rows, REGIONS)


def with_local_weights(settings: PhotoSettings, workspace: Workspace) -> PhotoSettings:
    """Resolves photos.weights against the workspace. A name on Hugging Face gets its commit."""
    if settings.weights and (local := workspace.local(settings.weights)).exists():
        return replace(settings, weights=str(local))
    if settings.weights and settings.detector == "detr":
        return replace(settings, weights=pinned(settings.weights, workspace))
    return settings


def regions_folder(shards: ShardFolder, settings: PhotoSettings) -> ShardFolder:
    return shards / DetectRegions.store / _fingerprint(settings)


@dataclass(frozen=True)
class DetectRegions(PhotoStage):
    settings: PhotoSettings
    weights: StagedFiles = NOT_STAGED

    name = "regions"
    store = "regions"

    @property
    def fingerprint(self) -> str:
        return _fingerprint(self.settings)

    @property
    def rows_per_second(self) -> float:
        return 4

    def cost(self, rows: int) -> Cost:
        return Cost(rows / self.rows_per_second, SECONDS_TO_LOAD, self.device)

    def with_staged_weights(self, engine: Engine, job: str) -> Self:
        settings = with_local_weights(self.settings, engine.workspace)
        weights = engine.stage_files(f"{job}/weights", ROOT, _weight_files(settings))
        return replace(self, settings=settings, weights=weights)

    def transform(self, task: Task, rows: pa.Table) -> pa.Table:
        with _ONE_DETECTOR:
            batcher = _batcher(self.settings, self.weights, self.device)
            paths = [str(path) for path in self.paths(task, rows)]
            return regions_table(pa.table({"key": rows["key"], "path": paths}), batcher)

    @classmethod
    def retained(cls, in_use: InUse) -> Iterator[Retention]:
        of_models = [model.photo_settings for model in in_use.models if model.photo_settings]
        for settings in (*in_use.detections, *of_models):
            yield Retention(_fingerprint(settings), lambda bucket: in_use.photo_keys, PHOTOS_IN_A_PART[1] // 4)


def regions(
    engine: Engine,
    catalogue: Catalogue,
    settings: PhotoSettings,
    section: PhotoSection,
    force: bool = False,
    run_in_pool: Callable[[], None] | None = None,
) -> Photos:
    """Finds the catalogue's photos, detects the new ones, and records what became of each.

    `settings` may be a model's own. `run_in_pool` has another work pool run this stage, if there is work for it.
    """
    files, downloaded = photo_files(engine.workspace, catalogue, settings.max_photos, section, force)
    stage = DetectRegions(catalogue.id, files, section.device, settings)
    detected_in_pool = 0
    if run_in_pool:
        detected_in_pool = stage.missing(Store.open(stage.folder(engine.shards), force)).rows
        if detected_in_pool:
            run_in_pool()
    store, work = run_stage(engine, stage, force and not detected_in_pool)
    forget()  # The later stages need the detector's memory, if it ran in this process.

    photos = recorded_photos(engine.workspace, catalogue, files, _statuses(files, store), settings.max_photos)
    return replace(photos, regions=store, detected=detected_in_pool + work.rows, downloaded=downloaded)


def _fingerprint(settings: PhotoSettings) -> str:
    return fingerprint(VERSION, settings.facts | {"max_photos": None})


def _weight_files(settings: PhotoSettings) -> list[Path]:
    """Returns the files of local weights. There are none for weights that are fetched by name."""
    weights = Path(settings.weights or "")
    if not weights.is_absolute():
        return []
    return [file for file in (weights, *weights.rglob("*")) if file.is_file()]


def _statuses(files: pa.Table, store: Store) -> pa.Table:
    columns = ["key", "status", "confidences"]
    parts = [store.folder.read(part.name, columns) for part in store.parts]
    stored = pa.concat_tables([REGIONS.empty_table().select(columns), *parts])
    stored = stored.take(pc.index_in(files["key"], stored["key"]))
    status = pc.coalesce(files["problem"], stored["status"])
    return pa.table([files["address"], status, pc.list_value_length(stored["confidences"])], schema=STATUSES)


@kept(1)
def _batcher(settings: PhotoSettings, weights: StagedFiles, device: str) -> "Batcher":
    from model.device import best_device
    from model.photos.batches import Batcher

    if weights.copy and settings.weights:
        settings = replace(settings, weights=str(weights.opened() / Path(settings.weights).relative_to(ROOT)))
    return Batcher(load_detector(settings, best_device(device)))
