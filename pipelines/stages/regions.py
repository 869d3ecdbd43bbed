"""regions: the boxes and features of each distinct photo. A photo that cannot be decoded is a row with a status."""

import threading
import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import KEY, fingerprint
from model.photos.detector import PhotoSettings, load_detector
from pipelines.catalogue.catalogue import Catalogue
from pipelines.engine.runner import Engine
from pipelines.engine.staged_files import STAGED_FILES, StagedFiles
from pipelines.engine.work import Item
from pipelines.photos.files import photo_files
from pipelines.photos.settings import PhotoSection
from pipelines.photos.statuses import STATUSES, write_statuses
from pipelines.shards.folder import Part, ShardFolder
from pipelines.shards.store import Store, unstored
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
    """A relative path starts at the workspace. What is not there is left for the detector to fetch by name."""
    if settings.weights and (local := workspace.local(settings.weights)).exists():
        return replace(settings, weights=str(local))
    return settings


def regions_folder(shards: ShardFolder, settings: PhotoSettings) -> ShardFolder:
    return shards / "regions" / fingerprint(VERSION, asdict(settings) | {"max_photos": None})


def regions(
    engine: Engine,
    catalogue: Catalogue,
    settings: PhotoSettings,
    section: PhotoSection,
    force: bool = False,
    elsewhere: Callable[[], None] | None = None,
) -> Photos:
    """`settings` may be a model's own. `elsewhere` has other workers run this stage, if there is anything to detect."""
    folder = regions_folder(engine.shards, settings)
    files, downloaded = photo_files(engine.workspace, catalogue, settings.max_photos, section, force)
    handed = len(_new(files, Store.open(folder, force))) if elsewhere else 0
    if elsewhere and handed:
        elsewhere()
    with engine.workspace.lock(f"regions-{folder.name}"):
        store = Store.open(folder, force and not handed)
        new = _new(files, store)
        store = store.commit(_detect_all(engine, folder, new, settings, section.device), catalogue.id)

    statuses = _statuses(files, store)
    write_statuses(engine.shards, statuses)
    usable = files.filter(pc.equal(statuses["status"], OK)).select(["address", "key"])
    usable_name = USABLE + fingerprint(usable["address"].to_pylist(), [k.hex() for k in usable["key"].to_pylist()])
    catalogue.folder.write(f"{usable_name}.parquet", usable)
    counts = dict(Counter(statuses["status"].to_pylist()))
    return Photos(store, f"{usable_name}.parquet", settings.max_photos, counts, handed + len(new), downloaded)


def _detect_all(engine: Engine, folder: ShardFolder, new: pa.Table, settings: PhotoSettings, device: str) -> list[Part]:
    settings, job = with_local_weights(settings, engine.workspace), f"regions-{uuid.uuid4().hex}"
    size, items = np.clip(len(new) // LEAST_PARTS, *PHOTOS_IN_A_PART), []
    try:
        for start in range(0, len(new), size):
            chunk = new.slice(start, size).to_pylist()
            staged = engine.stage_files(f"{job}/{start}", ROOT, [Path(photo["path"]) for photo in chunk])
            items.append(Item((staged, chunk), len(chunk)))
        named = Path(settings.weights or "")
        files = [file for file in (named, *named.rglob("*")) if file.is_file()] if items and named.is_absolute() else []
        perform = partial(_detect, Store(folder), settings, engine.stage_files(f"{job}/weights", ROOT, files), device)
        return engine.run("regions", perform, items, "photos", per_second=4, device=device)
    finally:
        (engine.shards / STAGED_FILES).remove_folder(job)


def _statuses(files: pa.Table, store: Store) -> pa.Table:
    columns = ["key", "status", "confidences"]
    parts = [store.folder.read(part.name, columns) for part in store.parts]
    stored = pa.concat_tables([REGIONS.empty_table().select(columns), *parts])
    stored = stored.take(pc.index_in(files["key"], stored["key"]))
    status = pc.coalesce(files["problem"], stored["status"])
    return pa.table([files["address"], status, pc.list_value_length(stored["confidences"])], schema=STATUSES)


def _new(files: pa.Table, store: Store) -> pa.Table:
    present = files.filter(pc.is_valid(files["key"])).select(["path", "key"])
    return present.take(unstored(present["key"].combine_chunks(), store.keys(0, KEY))[0])


@lru_cache(maxsize=1)
def _batcher(settings: PhotoSettings, weights: StagedFiles, device: str) -> "Batcher":
    from model.device import best_device
    from model.photos.batches import Batcher

    if weights.copy and settings.weights:
        settings = replace(settings, weights=str(weights.opened() / Path(settings.weights).relative_to(ROOT)))
    return Batcher(load_detector(settings, best_device(device)))


def _detect(
    store: Store,
    settings: PhotoSettings,
    weights: StagedFiles,
    device: str,
    what: tuple[StagedFiles, list[dict[str, Any]]],
) -> Part:
    staged, photos = what
    with _ONE_DETECTOR:
        batcher, root = _batcher(settings, weights, device), staged.opened()
        here = [photo | {"path": str(root / Path(photo["path"]).relative_to(ROOT))} for photo in photos]
        return store.write(0, regions_table(pa.Table.from_pylist(here), batcher))
