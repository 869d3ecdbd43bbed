"""Finds the file behind each photo address of a catalogue, and hashes its content."""

import re
import stat
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from model.keys import KEY, file_key
from model.photos.decoding import problem_in_header
from model.progress import Progress
from pipelines.catalogue.catalogue import Catalogue
from pipelines.photos.cache import cached_path
from pipelines.photos.settings import PhotoSection
from pipelines.photos.statuses import OK
from pipelines.shards.folder import ShardFolder
from pipelines.sources.values.photo_lists import URL
from pipelines.workspace.workspace import Workspace

FILES = pa.schema(
    {
        "address": pa.string(),
        "path": pa.string(),
        "bytes": pa.int64(),
        "changed": pa.int64(),
        "key": KEY,
        "problem": pa.string(),
        "header": pa.string(),  # of a file with a key: OK if it begins like a usable photo, or else its status
    }
)
LAST_SEEN = "files.parquet"
NOT_FETCHED = "URL, not fetched"
# A thread's share. As Python objects, rows take ten times the memory that they take in a table.
FILES_AT_ONCE = 256


def addresses_in(catalogue: Catalogue, max_photos: int | None = None) -> pa.Array:
    """Returns the distinct addresses, in order."""
    found = []
    for bucket in catalogue.buckets:
        photos = catalogue.documents(bucket, ["photos"])["photos"]
        found.append(pc.list_flatten(pc.list_slice(photos, 0, max_photos)).unique())
    return pa.chunked_array(found, pa.string()).unique().sort()


def last_seen(shards: ShardFolder) -> pa.Table:
    """Returns the table that `photo_files` last wrote, or an empty one."""
    folder = shards / "photos"
    stored = [folder.read(LAST_SEEN)] if folder.rows_in(LAST_SEEN) else []
    # A file of an earlier release lacks the column `header`.
    return pa.concat_tables([FILES.empty_table(), *stored], promote_options="default")


def photo_files(
    workspace: Workspace, catalogue: Catalogue, max_photos: int, settings: PhotoSection, force: bool
) -> tuple[pa.Table, int]:
    """Returns a row for each address, with its content key or its problem, and the number of photos downloaded.

    Only changed files are opened, unless `force` is set.
    """
    addresses = addresses_in(catalogue, max_photos)
    seen = last_seen(workspace.shard_folder).combine_chunks()
    rows_seen = pc.index_in(addresses, seen["address"])
    downloaded = 0
    failures: dict[str, str] = {}
    if settings.download:
        from pipelines.photos.download import download  # Most workers never need its HTTP client.

        urls = addresses.filter(pc.match_substring_regex(addresses, URL))
        with workspace.lock("download"):
            fetched = seen.filter(pc.is_in(seen["address"], urls))
            _discard_damaged(workspace.downloads, fetched, settings.max_bytes, force)
            downloaded, failures = download(urls.to_pylist(), workspace.downloads, settings)

    def look_at(address: str, known: dict[str, Any]) -> dict[str, Any]:
        is_url = re.match(URL, address)
        if is_url and (problem := failures.get(address) if settings.download else NOT_FETCHED):
            return {"problem": problem}
        path = cached_path(workspace.downloads, address) if is_url else Path(address)
        row = _look_at(path, None if force else known, settings.max_bytes)
        if row.get("key") and row.get("header") != OK:
            row["header"] = problem_in_header(path) or OK
        return row | {"path": str(path)}

    def look_from(start: int) -> pa.Table:
        some = addresses.slice(start, FILES_AT_ONCE).to_pylist()
        known = seen.take(rows_seen.slice(start, FILES_AT_ONCE)).to_pylist()
        rows = [look_at(address, row) | {"address": address} for address, row in zip(some, known, strict=True)]
        return pa.Table.from_pylist(rows, FILES)

    found: list[pa.Table] = []
    progress = Progress("finding photos", "files", len(addresses))
    with ThreadPoolExecutor() as threads:
        for rows in threads.map(look_from, range(0, len(addresses), FILES_AT_ONCE)):
            progress.reach(len(found) * FILES_AT_ONCE + len(rows))
            found.append(rows)
    files = pa.concat_tables([FILES.empty_table(), *found]).combine_chunks()
    (workspace.shard_folder / "photos").write(LAST_SEEN, files)
    return files, downloaded


def _discard_damaged(cache: Path, seen: pa.Table, max_bytes: float, force: bool) -> None:
    """Only we write the downloads, so one whose content differs from its last key is damaged, and is fetched again."""
    for row in chain.from_iterable(batch.to_pylist() for batch in seen.to_batches(FILES_AT_ONCE)):
        path = cached_path(cache, row["address"])
        found = _look_at(path, None if force else row, max_bytes)
        if row["key"] and found.get("key") != row["key"] and found.get("problem") in (None, "not an image"):
            path.unlink()


def _look_at(path: Path, known: dict[str, Any] | None, max_bytes: float) -> dict[str, Any]:
    """Returns a file's size, change time and key, or its problem. An unchanged file keeps its `known` row."""
    try:
        status = path.stat()
        # A pipe or a device would be read for ever.
        if not stat.S_ISREG(status.st_mode) or status.st_size == 0:
            return {"problem": "not an image"}
        if status.st_size > max_bytes:
            return {"problem": "too large"}
        # ctime, since copying tools restore mtime.
        row = {"bytes": status.st_size, "changed": status.st_ctime_ns}
        if known and row.items() <= known.items():
            return known
        return row | {"key": file_key(path)}
    except (OSError, ValueError) as error:
        return {"problem": "missing" if isinstance(error, FileNotFoundError) else "unreadable"}
