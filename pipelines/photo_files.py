"""Which content each photo address of a catalogue has today."""

import re
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from model.keys import KEY, file_key
from model.progress import Progress
from pipelines.catalogue import Catalogue
from pipelines.shards import ShardFolder
from pipelines.sources.photo_lists import URL

FILES = pa.schema(
    {"address": pa.string(), "bytes": pa.int64(), "changed": pa.int64(), "key": KEY, "problem": pa.string()}
)
LAST_SEEN = "files.parquet"
MAX_BYTES = 50 * 2**20
NOT_FETCHED = "URL, not fetched"


def photo_files(shards: ShardFolder, catalogue: Catalogue, max_photos: int, force: bool) -> pa.Table:
    """A row for each address, with its key or its problem. Only files that changed are read."""
    addresses: set[str] = set()
    for bucket in catalogue.buckets:
        for part in catalogue.parts(bucket):
            photos = pc.list_slice(catalogue.read(part, ["photos"])["photos"], 0, max_photos)
            addresses.update(pc.list_flatten(photos).to_pylist())
    folder = shards / "photos"
    last = folder.read(LAST_SEEN).to_pylist() if folder.has(LAST_SEEN) and not force else []
    known = {row["address"]: row for row in last}

    rows, progress = [], Progress("regions: finding photos", "files", len(addresses))
    with ThreadPoolExecutor() as threads:
        for row in threads.map(lambda address: _look_at(address, known.get(address)), sorted(addresses)):
            rows.append(row)
            progress.reach(len(rows))
    files = pa.Table.from_pylist(rows, FILES)
    folder.write(LAST_SEEN, files)
    return files


def _look_at(address: str, known: dict[str, Any] | None) -> dict[str, Any]:
    if re.match(URL, address):
        return {"address": address, "problem": NOT_FETCHED}
    try:
        status = Path(address).stat()
        # A pipe or a device would be read for ever.
        if not stat.S_ISREG(status.st_mode) or status.st_size == 0:
            return {"address": address, "problem": "not an image"}
        if status.st_size > MAX_BYTES:
            return {"address": address, "problem": "too large"}
        # ctime, since copying tools restore mtime.
        row = {"address": address, "bytes": status.st_size, "changed": status.st_ctime_ns}
        return known if known and row.items() <= known.items() else row | {"key": file_key(Path(address))}
    except (OSError, ValueError) as error:
        return {
            "address": address,
            "problem": "missing" if isinstance(error, FileNotFoundError) else "unreadable",
        }
