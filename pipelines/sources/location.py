"""Where a source's bytes lie. Readers reach them only through a Location."""

import hashlib
import lzma
import shutil
import uuid
import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Protocol

from xxhash import xxh3_128

from model.errors import StageError
from pipelines.workspace.stamps import stamp_of


class Location(Protocol):
    """As a string, it is the address that users see in messages and in the table rejects."""

    @property
    def name(self) -> str:
        """The last part of the address, whose ending tells the format."""
        ...

    @property
    def folder(self) -> str:
        """Where the relative paths of photos start."""
        ...

    @property
    def origin(self) -> str:
        """The file or object whose time of writing counts."""
        ...

    @property
    def size(self) -> int:
        """In bytes."""
        ...

    def digest(self) -> str:
        """Changes whenever the bytes do."""
        ...

    def stamp(self) -> object:
        """Changes whenever what `open` reads is written, even with the bytes that it had before."""
        ...

    def open(self) -> IO[bytes]: ...

    def local_path(self) -> Path:
        """Returns a file on this machine that holds the bytes, for libraries that cannot read a stream."""
        ...


@dataclass(frozen=True)
class LocalFile:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def folder(self) -> str:
        return str(self.path.parent)

    @property
    def origin(self) -> str:
        return str(self.path)

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, xxh3_128).hexdigest()

    def stamp(self) -> object:
        return stamp_of(self.path)

    def open(self) -> IO[bytes]:
        return self.path.open("rb")

    def local_path(self) -> Path:
        return self.path


@dataclass(frozen=True)
class ZipMember:
    archive: Location
    member: str
    checksum: int
    size: int
    scratch: Path

    def __str__(self) -> str:
        return f"{self.archive}/{self.member}"

    @property
    def name(self) -> str:
        return PurePosixPath(self.member).name

    @property
    def folder(self) -> str:
        return self.archive.folder

    @property
    def origin(self) -> str:
        return self.archive.origin

    def digest(self) -> str:
        """zipfile checks the bytes against this checksum when it unpacks them."""
        return f"{self.checksum}-{self.size}"

    def stamp(self) -> object:
        """Unpacking checks that the member is still the one that was listed."""
        return None

    def open(self) -> IO[bytes]:
        return self._unpacked.open("rb")

    def local_path(self) -> Path:
        return self._unpacked

    @cached_property
    def _unpacked(self) -> Path:
        path = new_file(self.scratch, self.name)
        with zipfile.ZipFile(self.archive.local_path()) as archive, path.open("wb") as file:
            try:
                if self.checksum != archive.getinfo(self.member).CRC:
                    raise rewritten(self)
                shutil.copyfileobj(archive.open(self.member), file)
            # It is encrypted, packed in an unusual way, gone or damaged.
            except (RuntimeError, KeyError, lzma.LZMAError, UnicodeError) as error:
                raise ValueError(f"{error}; unpack the zip file yourself") from error
        return path


def rewritten(location: Location) -> StageError:
    return StageError(
        f"{location} was rewritten while it was read, so nothing of it was kept. Running again is safe. "
        "To avoid this, write an export under a name that starts with a dot, and rename it when it is whole."
    )


def new_file(scratch: Path, name: str) -> Path:
    """Returns an unused path with the endings of `name`, which tell the format."""
    return scratch / (uuid.uuid4().hex + "".join(PurePosixPath(name).suffixes[-2:])[-40:])
