"""Which of a catalogue's photos can be used, and what became of the others."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from model.keys import fingerprint
from model.photos.decoding import problem_in_header
from pipelines.catalogue.catalogue import Catalogue
from pipelines.photos.files import photo_files
from pipelines.photos.settings import PhotoSection
from pipelines.photos.statuses import OK, STATUSES, write_statuses
from pipelines.shards.store import Store
from pipelines.workspace.workspace import Workspace

USABLE = "photos-"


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

    def status_of(path: str, problem: str | None) -> str:
        return problem or problem_in_header(Path(path)) or OK

    with ThreadPoolExecutor() as threads:
        found = list(threads.map(status_of, files["path"].to_pylist(), files["problem"].to_pylist()))
    statuses = pa.table([files["address"], found, [None] * len(found)], schema=STATUSES)
    return replace(recorded_photos(workspace, catalogue, files, statuses, max_photos), downloaded=downloaded)


def recorded_photos(
    workspace: Workspace, catalogue: Catalogue, files: pa.Table, statuses: pa.Table, max_photos: int
) -> Photos:
    """Stores the status of each of the files, and the list of those that are usable."""
    write_statuses(workspace.shard_folder, statuses)
    usable = files.filter(pc.equal(statuses["status"], OK)).select(["address", "key"])
    usable_id = fingerprint(usable["address"].to_pylist(), [key.hex() for key in usable["key"].to_pylist()])
    name = f"{USABLE}{usable_id}.parquet"
    catalogue.folder.write(name, usable)
    return Photos(None, name, max_photos, dict(Counter(statuses["status"].to_pylist())))
