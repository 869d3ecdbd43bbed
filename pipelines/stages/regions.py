"""regions: the boxes and features of each distinct photo. A photo that cannot be decoded is a row with a status."""

import threading
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import KEY, fingerprint
from model.photos.detector import PhotoSettings
from model.photos.loading import load_detector
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.runner import Engine
from pipelines.engine.staged_files import STAGED_FILES, StagedFiles
from pipelines.engine.work import Item
from pipelines.photos.files import photo_files
from pipelines.photos.settings import PhotoSection
from pipelines.photos.statuses import STATUSES, write_statuses
from pipelines.shards.folder import ShardFolder
from pipelines.shards.store import Store, unstored
from pipelines.stages.stage import InUse, Retention, Stage, Task, Work, run_stage
from pipelines.workspace.workspace import Workspace

if TYPE_CHECKING:
    from model.photos.batches import Batcher

VERSION = 1
# Small parts share a few photos out evenly. Large ones fill a GPU's batches.
PHOTOS_IN_A_PART = 32, 512
LEAST_PARTS = 16
# The threads of a Dask worker share its process, and must share its model.
_ONE_DETECTOR = threading.Lock()
OK = "ok"
USABLE = "photos-"
ROOT = Path("/")
NOT_STAGED = StagedFiles(ROOT)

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


@dataclass(frozen=True)
class Photos:
    """The photos of one catalogue."""

    regions: Store
    usable: str  # a file in the catalogue's folder: address and key of each photo that has regions
    max_photos: int
    statuses: dict[str, int] = field(default_factory=dict)
    detected: int = 0  # photos that were new to the store
    downloaded: int = 0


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
    """Resolves photos.weights against the workspace. A name that is no local path is left for the detector to fetch."""
    if settings.weights and (local := workspace.local(settings.weights)).exists():
        return replace(settings, weights=str(local))
    return settings


def regions_folder(shards: ShardFolder, settings: PhotoSettings) -> ShardFolder:
    return shards / DetectRegions.store / _fingerprint(settings)


@dataclass(frozen=True)
class DetectRegions(Stage[Work]):
    """All photos lie in bucket 0, so that a photo under several products is detected once."""

    catalogue_id: str
    files: pa.Table | None  # as `photo_files` returns them. Workers get None, and their own share in each task
    settings: PhotoSettings
    wanted_device: str
    weights: StagedFiles = NOT_STAGED

    name = "regions"
    store = "regions"
    unit = "photos"

    @property
    def fingerprint(self) -> str:
        return _fingerprint(self.settings)

    @property
    def rows_per_second(self) -> float:
        return 4

    @property
    def device(self) -> str:
        return self.wanted_device

    def missing(self, store: Store) -> Work:
        assert self.files is not None
        readable = self.files.filter(pc.is_valid(self.files["key"])).select(["path", "key"])
        new_rows, _ = unstored(readable["key"].combine_chunks(), store.keys(0, KEY))
        new = readable.take(new_rows)
        size = np.clip(len(new) // LEAST_PARTS, *PHOTOS_IN_A_PART)
        chunks = [new.slice(start, size).to_pylist() for start in range(0, len(new), size)]
        items = [Item(Task(0, (NOT_STAGED, chunk)), len(chunk)) for chunk in chunks]
        return Work(items=items, covers=self.catalogue_id)

    @contextmanager
    def with_staged_files(self, engine: Engine, items: list[Item]) -> Iterator[tuple[Self, list[Item]]]:
        """Stages the detector's weights once, and each item's photos apart, so that a worker fetches only its own."""
        job = f"regions-{uuid.uuid4().hex}"
        settings = with_local_weights(self.settings, engine.workspace)
        try:
            staged_items = []
            for number, item in enumerate(items):
                _, photos = item.what.what
                staged = engine.stage_files(f"{job}/{number}", ROOT, [Path(photo["path"]) for photo in photos])
                staged_items.append(Item(Task(0, (staged, photos)), item.rows))
            weights = engine.stage_files(f"{job}/weights", ROOT, _weight_files(settings) if items else [])
            yield replace(self, files=None, settings=settings, weights=weights), staged_items
        finally:
            (engine.shards / STAGED_FILES).remove_folder(job)

    def read(self, task: Task) -> pa.Table:
        return pa.Table.from_pylist(task.what[1])

    def transform(self, task: Task, rows: pa.Table) -> pa.Table:
        with _ONE_DETECTOR:
            batcher = _batcher(self.settings, self.weights, self.device)
            root = task.what[0].opened()
            paths = [str(root / Path(path).relative_to(ROOT)) for path in rows["path"].to_pylist()]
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
    stage = DetectRegions(catalogue.id, files, settings, section.device)
    detected_in_pool = 0
    if run_in_pool:
        detected_in_pool = stage.missing(Store.open(stage.folder(engine.shards), force)).rows
        if detected_in_pool:
            run_in_pool()
    store, work = run_stage(engine, stage, force and not detected_in_pool)

    statuses = _statuses(files, store)
    write_statuses(engine.shards, statuses)
    usable = files.filter(pc.equal(statuses["status"], OK)).select(["address", "key"])
    usable_id = fingerprint(usable["address"].to_pylist(), [key.hex() for key in usable["key"].to_pylist()])
    usable_name = f"{USABLE}{usable_id}.parquet"
    catalogue.folder.write(usable_name, usable)
    counts = dict(Counter(statuses["status"].to_pylist()))
    return Photos(store, usable_name, settings.max_photos, counts, detected_in_pool + work.rows, downloaded)


def _fingerprint(settings: PhotoSettings) -> str:
    return fingerprint(VERSION, asdict(settings) | {"max_photos": None})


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


@lru_cache(maxsize=1)
def _batcher(settings: PhotoSettings, weights: StagedFiles, device: str) -> "Batcher":
    from model.device import best_device
    from model.photos.batches import Batcher

    if weights.copy and settings.weights:
        settings = replace(settings, weights=str(weights.opened() / Path(settings.weights).relative_to(ROOT)))
    return Batcher(load_detector(settings, best_device(device)))
