"""A folder of Parquet parts and the manifest that says which are complete."""

import json
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from model.errors import UserError, require_format

SHARD_FORMAT = 1
MANIFEST = "manifest.json"


class Part(NamedTuple):
    bucket: int
    name: str
    rows: int


@dataclass(frozen=True)
class ShardFolder:
    path: str

    @classmethod
    def at(cls, root: Path) -> Self:
        return cls(str(root))

    @property
    def filesystem(self) -> fs.FileSystem:
        return fs.LocalFileSystem()

    def __truediv__(self, name: str) -> Self:
        return type(self)(f"{self.path}/{name}")

    def write(self, name: str, table: pa.Table) -> None:
        table = table.replace_schema_metadata({"premise.format": str(SHARD_FORMAT)})
        self._write(name, lambda file: pq.write_table(table, file, compression="zstd"))

    def read(self, name: str, columns: list[str] | None = None) -> pa.Table:
        try:
            with pq.ParquetFile(f"{self.path}/{name}", filesystem=self.filesystem) as file:
                return file.read(columns, use_threads=False).replace_schema_metadata()
        except (OSError, pa.ArrowInvalid) as error:
            raise self._damaged(name, error) from error

    def write_manifest(self, content: dict[str, Any]) -> None:
        text = json.dumps({"format": SHARD_FORMAT, **content}, indent=1)
        self._write(MANIFEST, lambda file: file.write(text.encode()))

    def manifest(self) -> dict[str, Any] | None:
        try:
            with self.filesystem.open_input_stream(f"{self.path}/{MANIFEST}") as file:
                content = json.loads(file.read())
        except FileNotFoundError:
            return None
        except ValueError as error:
            raise self._damaged(MANIFEST, error) from error
        require_format(f"The shard folder {self.path}", content["format"], SHARD_FORMAT)
        return content

    def has(self, name: str) -> bool:
        return self.filesystem.get_file_info(f"{self.path}/{name}").is_file

    def folders(self) -> list[str]:
        found = self.filesystem.get_file_info(fs.FileSelector(self.path, allow_not_found=True))
        return [entry.base_name for entry in found if not entry.is_file]

    def remove(self, name: str) -> None:
        if self.has(name):
            self.filesystem.delete_file(f"{self.path}/{name}")

    def remove_folder(self, name: str) -> None:
        self.filesystem.delete_dir(f"{self.path}/{name}")

    def _write(self, name: str, fill: Callable[[pa.NativeFile], object]) -> None:
        path = f"{self.path}/{name}"
        folder = path.rpartition("/")[0]
        draft = f"{folder}/.{uuid.uuid4().hex}"
        self.filesystem.create_dir(folder)
        with self.filesystem.open_output_stream(draft) as file:
            fill(file)
        self.filesystem.move(draft, path)

    def _damaged(self, name: str, error: Exception) -> UserError:
        return UserError(
            f"Cannot read the shard file {self.path}/{name} ({error}). "
            f"Delete the folder {self.path} and run again: shards are rebuilt from the sources."
        )
