"""regions: the boxes and features of each distinct photo. A photo that cannot be decoded is a row with a status."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import KEY, fingerprint
from model.photos.detector import PhotoSettings, load_detector
from pipelines.catalogue import Catalogue
from pipelines.engine.runner import Engine
from pipelines.engine.work import Item
from pipelines.photos.files import photo_files
from pipelines.photos.settings import PhotoSection
from pipelines.photos.statuses import STATUSES, write_statuses
from pipelines.shards import Part
from pipelines.store import Missing, Store
from pipelines.workspace import Workspace

if TYPE_CHECKING:
    from model.photos.batches import Batcher

VERSION = 1
# Small parts share a few photos out evenly. Large ones fill a GPU's batches.
PHOTOS_IN_A_PART = 32, 512
LEAST_PARTS = 16
# The threads of a Dask worker share its process, and must share its model.
_ONE_DETECTOR = threading.Lock()
OK = "ok"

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
    statuses: dict[str, int]
    detected: int  # photos that were new to the store
    downloaded: int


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
    if settings.weights and (local := workspace.root / Path(settings.weights).expanduser()).exists():
        return replace(settings, weights=str(local))
    return settings


def regions(
    engine: Engine,
    catalogue: Catalogue,
    settings: PhotoSettings,
    section: PhotoSection,
    force: bool = False,
    elsewhere: Callable[[], None] | None = None,
) -> Photos:
    """`settings` may be a model's own. `elsewhere` has other workers run this stage, if there is anything to detect."""
    name = fingerprint(VERSION, asdict(settings) | {"max_photos": None})
    folder = engine.shards / "regions" / name
    files, downloaded = photo_files(engine.workspace, catalogue, settings.max_photos, section, force)
    handed = len(_new(files, Store.open(folder, force))) if elsewhere else 0
    if elsewhere and handed:
        elsewhere()
    with engine.workspace.lock(f"regions-{name}"):
        store = Store.open(folder, force and not handed)
        new = _new(files, store)
        size = np.clip(len(new) // LEAST_PARTS, *PHOTOS_IN_A_PART)
        chunks = [new.slice(start, size).to_pylist() for start in range(0, len(new), size)]
        perform = partial(_detect, Store(folder), with_local_weights(settings, engine.workspace), section.device)
        items = [Item(chunk, len(chunk)) for chunk in chunks]
        store = store.commit(engine.run("regions", perform, items, "photos", per_second=4, device=section.device))

    statuses = _statuses(files, store)
    write_statuses(engine.shards, statuses)
    usable = files.filter(pc.equal(statuses["status"], OK)).select(["address", "key"])
    usable_name = f"photos-{fingerprint(usable['address'].to_pylist(), [k.hex() for k in usable['key'].to_pylist()])}"
    catalogue.folder.write(f"{usable_name}.parquet", usable)
    counts = dict(Counter(statuses["status"].to_pylist()))
    return Photos(store, f"{usable_name}.parquet", settings.max_photos, counts, handed + len(new), downloaded)


def _statuses(files: pa.Table, store: Store) -> pa.Table:
    columns = ["key", "status", "confidences"]
    parts = [store.folder.read(part.name, columns) for part in store.parts]
    stored = pa.concat_tables([REGIONS.empty_table().select(columns), *parts])
    stored = stored.take(pc.index_in(files["key"], stored["key"]))
    status = pc.coalesce(files["problem"], stored["status"])
    return pa.table([files["address"], status, pc.list_value_length(stored["confidences"])], schema=STATUSES)


def _new(files: pa.Table, store: Store) -> pa.Table:
    present = files.filter(pc.is_valid(files["key"])).select(["path", "key"])
    return present.take(Missing(store.keys(0, KEY)).rows(present["key"].combine_chunks()))


@lru_cache(maxsize=1)
def _batcher(settings: PhotoSettings, device: str) -> "Batcher":
    from model.device import best_device
    from model.photos.batches import Batcher

    return Batcher(load_detector(settings, best_device(device)))


def _detect(store: Store, settings: PhotoSettings, device: str, photos: list[dict[str, object]]) -> Part:
    with _ONE_DETECTOR:
        return store.write(0, regions_table(pa.Table.from_pylist(photos), _batcher(settings, device)))
