"""Which of a catalogue's photos can be used, and what became of the others."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import fingerprint, halves_of, keys_of
from pipelines.catalogue.catalogue import Catalogue
from pipelines.photos.files import photo_files
from pipelines.photos.settings import PhotoSection
from pipelines.photos.statuses import OK, STATUSES, write_statuses
from pipelines.shards.store import Store
from pipelines.workspace.workspace import Workspace

USABLE = "photos-"
ROWS_HASHED_AT_ONCE = 10_000


@dataclass(frozen=True)
class Photos:
    """The photos of one catalogue."""

    regions: Store | None  # None if no detector has run
    usable: str  # a file in the catalogue's folder: address and key of each photo whose status is OK
    max_photos: int
    statuses: dict[str, int] = field(default_factory=dict)
    detected: int = 0  # photos that were new to the store of regions
    downloaded: int = 0


def found_photos(workspace: Workspace, catalogue: Catalogue, max_photos: int, section: PhotoSection) -> Photos:
    """Finds the photos without a detector. A file is usable if it begins like a photo."""
    files, downloaded = photo_files(workspace, catalogue, max_photos, section, force=False)
    found = pc.coalesce(files["problem"], files["header"])
    statuses = pa.table([files["address"], found, pa.nulls(len(found), pa.int32())], schema=STATUSES)
    return replace(recorded_photos(workspace, catalogue, files, statuses, max_photos), downloaded=downloaded)


def recorded_photos(
    workspace: Workspace, catalogue: Catalogue, files: pa.Table, statuses: pa.Table, max_photos: int
) -> Photos:
    """Stores the status of each of the files, and the list of those that are usable."""
    write_statuses(workspace.shard_folder, statuses)
    usable = files.filter(pc.equal(statuses["status"], OK)).select(["address", "key"])
    name = f"{USABLE}{_id_of(usable)}.parquet"
    catalogue.folder.write(name, usable)
    counts = statuses["status"].value_counts().to_pylist()
    return Photos(None, name, max_photos, {count["values"]: count["counts"] for count in counts})


def _id_of(usable: pa.Table) -> str:
    """Sums the rows' hashes, so that only a few rows are Python objects at a time."""
    total = np.zeros(2, np.uint64)
    for rows in usable.to_batches(ROWS_HASHED_AT_ONCE):
        total += halves_of(keys_of(*(column.cast(pa.binary()) for column in rows.columns))).sum(0)
    return fingerprint(total.tolist())
