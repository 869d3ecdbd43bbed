"""Source files in S3. An object is downloaded only when it must be read."""

import re
import shutil
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import IO

from pyarrow import fs

from model.errors import UserError
from model.progress import log
from pipelines.shards.object_store import bucket_of, split
from pipelines.sources.location import new_file, rewritten

SETTING = "the source's address"


@dataclass(frozen=True)
class S3Object:
    path: str  # BUCKET/KEY
    options: str
    scratch: Path

    def __str__(self) -> str:
        return f"s3://{self.path}"

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folder(self) -> str:
        return str(self).rpartition("/")[0]

    @property
    def origin(self) -> str:
        return f"{self}{self.options}"

    @property
    def size(self) -> int:
        return int(self._first_tag.rpartition("-")[2])

    def digest(self) -> str:
        return self._first_tag

    def stamp(self) -> object:
        """Downloading checks that the object is still the one that was hashed."""
        return None

    def open(self) -> IO[bytes]:
        return self._downloaded.open("rb")

    def local_path(self) -> Path:
        return self._downloaded

    @cached_property
    def _first_tag(self) -> str:
        return self._tag()

    def _tag(self) -> str:
        with bucket_of(self.origin, SETTING) as store, store.open_input_file(self.path) as file:
            facts = file.metadata()
            return f"{(facts.get('ETag') or facts['Last-Modified']).decode()}-{file.size()}"

    @cached_property
    def _downloaded(self) -> Path:
        path = new_file(self.scratch, self.name)
        tag = self._first_tag
        log.info("ingest: downloading %s", self)
        with (
            bucket_of(self.origin, SETTING) as store,
            store.open_input_stream(self.path, compression=None) as file,
            path.open("wb") as local,
        ):
            shutil.copyfileobj(file, local, 2**24)
        # A large object comes in several requests, which could each see another version.
        if self._tag() != tag:
            raise rewritten(self)
        return path


def objects_at(url: str, scratch: Path) -> list[tuple[S3Object, list[str], bool]]:
    """Lists the objects that a key, a folder or a glob names.

    With each come the parts of its key below the fixed start of the URL, and whether the URL matches its whole key.
    """
    path, options = split(url)
    parts = path.split("/")
    fixed = next((place for place, part in enumerate(parts) if place and re.search(r"[*?\[]", part)), len(parts))
    with bucket_of(url, SETTING) as store:
        # What exists is taken as written, even if its name holds brackets.
        kind = store.get_file_info(path).type
        if kind == fs.FileType.File:
            return [(S3Object(path, options, scratch), [], True)]
        fixed = len(parts) if kind == fs.FileType.Directory else fixed
        root = "/".join(parts[:fixed])
        listed = store.get_file_info(fs.FileSelector(root, allow_not_found=True, recursive=True))
    found = []
    for entry in listed:
        below = entry.path[len(root) + 1 :].split("/")
        if entry.is_file and matches_glob(below, [*parts[fixed:], "**"]):
            found.append((S3Object(entry.path, options, scratch), below, matches_glob(below, parts[fixed:])))
    if not found:
        raise UserError(
            f"s3://{path} matches no object. Check the address, or name the files again with `premise rank`."
        )
    return found


def modified_at(url: str) -> datetime | None:
    with bucket_of(url, SETTING) as store:
        return store.get_file_info(split(url)[0]).mtime


def matches_glob(parts: list[str], pattern: list[str]) -> bool:
    """Matches the parts of a path with those of a glob."""
    if not pattern:
        return not parts
    if pattern[0] == "**":
        return any(matches_glob(parts[start:], pattern[1:]) for start in range(len(parts) + 1))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and matches_glob(parts[1:], pattern[1:])
