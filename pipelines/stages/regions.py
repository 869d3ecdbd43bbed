"""regions: the boxes and features of each distinct photo. A photo that cannot be decoded is a row with a status."""

from collections import Counter
from dataclasses import asdict, dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import KEY, fingerprint
from model.photos.decoding import BadPhotoError, decode
from model.photos.detector import Detector, PhotoSettings, load_detector
from pipelines.catalogue import Catalogue
from pipelines.engine.runner import Engine
from pipelines.engine.work import Item
from pipelines.photo_files import photo_files
from pipelines.shards import Part
from pipelines.store import Missing, Store

VERSION = 1
PHOTOS_IN_A_PART = 32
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


def regions_table(photos: pa.Table, detector: Detector) -> pa.Table:
    rows = []
    for photo in photos.to_pylist():
        try:
            found = detector.detect(decode(Path(photo["address"])))
        except BadPhotoError as error:
            rows.append({"key": photo["key"], "status": str(error)})
        else:
            arrays = {"boxes": found.boxes.tolist(), "features": found.features.ravel()}
            rows.append({"key": photo["key"], "status": OK, **found._asdict(), **arrays})
    return pa.Table.from_pylist(rows, REGIONS)


def regions(engine: Engine, catalogue: Catalogue, settings: PhotoSettings, force: bool = False) -> Photos:
    name = fingerprint(VERSION, asdict(settings) | {"max_photos": None})
    if settings.weights and (local := engine.workspace.root / Path(settings.weights).expanduser()).exists():
        settings = replace(settings, weights=str(local))
    with engine.workspace.lock(f"regions-{name}"):
        store = Store.open(engine.shards / "regions" / name, force)
        files = photo_files(engine.shards, catalogue, settings.max_photos, force)
        present = files.filter(pc.is_valid(files["key"])).select(["address", "key"])
        new = present.take(Missing(store.keys(0, KEY)).rows(present["key"].combine_chunks()))
        chunks = [new.slice(start, PHOTOS_IN_A_PART).to_pylist() for start in range(0, len(new), PHOTOS_IN_A_PART)]
        perform = partial(_detect, Store(store.folder), settings)
        items = [Item(chunk, len(chunk)) for chunk in chunks]
        store = store.commit(engine.run("regions", perform, items, "photos", per_second=4))

    status_of: dict[bytes, str] = {}
    for part in store.parts:
        stored = store.folder.read(part.name, ["key", "status"])
        status_of.update(zip(stored["key"].to_pylist(), stored["status"].to_pylist(), strict=True))
    statuses = [status_of[key] for key in present["key"].to_pylist()]
    usable = present.filter(np.array([status == OK for status in statuses], bool))
    usable_name = f"photos-{fingerprint(usable['address'].to_pylist(), [k.hex() for k in usable['key'].to_pylist()])}"
    catalogue.folder.write(f"{usable_name}.parquet", usable)
    counts = Counter(statuses + files["problem"].drop_null().to_pylist())
    return Photos(store, f"{usable_name}.parquet", settings.max_photos, dict(counts), len(new))


_detector = lru_cache(maxsize=1)(load_detector)


def _detect(store: Store, settings: PhotoSettings, photos: list[dict[str, object]]) -> Part:
    return store.write(0, regions_table(pa.Table.from_pylist(photos), _detector(settings)))
