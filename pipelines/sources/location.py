"""Where a source's bytes lie. Readers reach them only through a Location."""

from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol


class Location(Protocol):
    """As a string, it is the address that users see in messages and in the table rejects."""

    @property
    def name(self) -> str:
        """The last part of the address, whose ending tells the format."""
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

    def open(self) -> IO[bytes]:
        return self.path.open("rb")

    def local_path(self) -> Path:
        return self.path
