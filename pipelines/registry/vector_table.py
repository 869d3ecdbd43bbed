"""A stored table of word vectors."""

from pathlib import Path
from typing import NamedTuple

from model.keys import file_key, fingerprint


class VectorTable(NamedTuple):
    id: str  # a hash of its content
    folder: Path

    @property
    def is_intact(self) -> bool:
        return id_of(self.folder) == self.id


def id_of(folder: Path) -> str:
    return fingerprint([file_key(file).hex() for file in sorted(folder.glob("[!.]*")) if file.name != "id"])
