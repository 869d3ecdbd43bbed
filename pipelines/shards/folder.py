"""A folder of Parquet parts and its manifest, on a disk or in an object store."""

import json
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from model.errors import StageError, first_line, require_format
from model.progress import log
from pipelines.shards.checksums import sealed, unsealed
from pipelines.shards.footer import check_footer, with_sealed_footer
from pipelines.shards.object_store import opened, plain_errors, put

SHARD_FORMAT = 1
MANIFEST = "manifest.json"
SHARDS_SETTING = "shards.url"
# A part is read a row group at a time, so that a few products cost less than the whole part.
GROUP_BYTES = 2**18
MOST_GROUPS = 64
# For files that are rewritten often or read once. Beside zstd, they are two fifths larger and far quicker to read.
QUICK = "lz4"
RARELY_REPEATED = {"text", "content", "review_id", "row_number"}
# Decoding in threads pays only for a file of this many rows.
MANY_ROWS = 100_000
# What Arrow raises for bytes that are no Parquet file. ValueError covers names that are not UTF-8.
UNPARSED = (OSError, ValueError, pa.ArrowNotImplementedError, pa.ArrowTypeError)

T = TypeVar("T")


class Part(NamedTuple):
    bucket: int
    name: str
    rows: int


class DamagedShardError(StageError):
    """A shard is missing, or its bytes cannot be parsed. In the second case, `path` names it."""

    def __init__(self, message: str, path: str | None = None) -> None:
        super().__init__(message)
        self.path = path


@dataclass(frozen=True)
class ShardFolder:
    path: str
    url: str | None = None  # of the object store that `path` lies in
    setting: str = SHARDS_SETTING  # that names it, for messages

    @classmethod
    def at(cls, root: Path) -> Self:
        return cls(str(root))

    @classmethod
    def at_url(cls, url: str) -> Self:
        return cls(opened(url, SHARDS_SETTING)[1].rstrip("/"), url)

    @property
    def filesystem(self) -> fs.FileSystem:
        return opened(self.url, self.setting)[0] if self.url else fs.LocalFileSystem()

    def __truediv__(self, name: str) -> Self:
        return replace(self, path=f"{self.path}/{name}")

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def write(self, name: str, table: pa.Table, compression: str = "zstd") -> None:
        self.write_bytes(name, self.encoded(table, compression))

    @staticmethod
    def encoded(table: pa.Table, compression: str) -> bytes:
        table = table.replace_schema_metadata({"premise.format": str(SHARD_FORMAT)})
        stream = pa.BufferOutputStream()  # Unlike a Python file, it is written without the GIL.
        # A dictionary of hashes, of vectors or of other values that rarely repeat only costs time.
        fields = [field for field in table.schema if field.name not in RARELY_REPEATED]
        coded = [path for field in fields for path in _leaves(field.name, field.type)]
        options = {"compression": compression, "write_page_checksum": True, "write_statistics": False}
        group_rows = max(1, len(table) // MOST_GROUPS, len(table) * GROUP_BYTES // max(1, table.nbytes))
        pq.write_table(table, stream, group_rows, use_dictionary=coded, **options)
        return with_sealed_footer(stream.getvalue())

    def read(self, name: str, columns: list[str] | None = None, rows: np.ndarray | None = None) -> pa.Table:
        """With `rows`, which are in rising order, it reads only the row groups that hold them."""

        def parse(file: pq.ParquetFile) -> pa.Table:
            if rows is None:
                return file.read(columns, use_threads=file.metadata.num_rows > MANY_ROWS)
            sizes = np.array([file.metadata.row_group(number).num_rows for number in range(file.num_row_groups)])
            groups, owners = np.unique(np.searchsorted(np.cumsum(sizes), rows, "right"), return_inverse=True)
            skipped = np.cumsum(sizes)[groups] - np.cumsum(sizes[groups])
            table = file.read_row_groups(groups.tolist(), columns, use_threads=False)
            places = rows - skipped[owners]
            return table if np.array_equal(places, np.arange(len(table))) else table.take(places)

        return self._parsed(name, parse).replace_schema_metadata()

    def rows_in(self, name: str) -> int | None:
        """Returns the number of rows in the file's footer, or None if the file is missing or damaged."""
        with suppress(DamagedShardError):
            return self._parsed(name, lambda file: file.metadata.num_rows)
        return None

    def is_damaged(self, name: str) -> bool:
        """Tells whether the file can be fetched but not parsed. A failure to fetch it is raised."""
        try:
            self.read(name)
        except DamagedShardError as error:
            return error.path is not None
        return False

    def write_bytes(self, name: str, content: bytes | pa.Buffer) -> None:
        """The file appears whole or not at all."""
        path = f"{self.path}/{name}"
        if self.url:
            with self._calling() as filesystem:
                put(filesystem, path, content)
            return
        draft = Path(path).with_name(f".{uuid.uuid4().hex}")
        draft.parent.mkdir(parents=True, exist_ok=True)
        try:
            with self.filesystem.open_output_stream(str(draft)) as file:
                file.write(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def read_bytes(self, name: str) -> bytes:
        with self._input(name) as file:
            return file.read()

    def read_range(self, name: str, start: int, size: int) -> bytes:
        with self._calling() as filesystem, filesystem.open_input_file(f"{self.path}/{name}") as file:
            return file.read_at(size, start)

    def upload(self, name: str, source: Path) -> None:
        with pa.memory_map(str(source)) as local:
            self.write_bytes(name, local.read_buffer())

    def download(self, name: str, target: Path) -> None:
        with self._input(name) as file, target.open("wb") as local:
            shutil.copyfileobj(file, local, 2**24)

    def write_manifest(self, content: dict[str, Any]) -> None:
        self.write_bytes(MANIFEST, json.dumps(sealed({"format": SHARD_FORMAT, **content}), indent=1).encode())

    def manifest(self) -> dict[str, Any] | None:
        """Returns the manifest's content, or None if it is missing or damaged."""
        try:
            content = json.loads(self.read_bytes(MANIFEST))
            require_format(f"The shard folder {self.path}", content["format"], SHARD_FORMAT)
            return unsealed(content)
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError):
            log.warning("%s/%s is damaged, and will be written again", self.path, MANIFEST)
            return None

    def written_at(self) -> datetime | None:
        """Returns when the manifest was written, in UTC."""
        moment = self._info(f"{self.path}/{MANIFEST}").mtime
        return moment and moment.astimezone(UTC).replace(tzinfo=None)

    def has(self, name: str) -> bool:
        return self._info(f"{self.path}/{name}").is_file

    def sizes(self) -> dict[str, int]:
        """Returns the size in bytes of every file in the folder, at any depth."""
        found = self._info(fs.FileSelector(self.path, allow_not_found=True, recursive=True))
        return {entry.path[len(self.path) + 1 :]: entry.size for entry in found if entry.is_file}

    def folders(self) -> list[str]:
        found = self._info(fs.FileSelector(self.path, allow_not_found=True))
        return sorted(entry.base_name for entry in found if entry.type == fs.FileType.Directory)

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError), self._calling() as filesystem:
            filesystem.delete_file(f"{self.path}/{name}")

    def remove_folder(self, name: str) -> None:
        with suppress(FileNotFoundError), self._calling() as filesystem:
            filesystem.delete_dir(f"{self.path}/{name}")

    def _info(self, target: str | fs.FileSelector) -> Any:
        with self._calling() as filesystem:
            return filesystem.get_file_info(target)

    @contextmanager
    def _input(self, name: str) -> Iterator[pa.NativeFile]:
        with self._calling() as filesystem, filesystem.open_input_stream(f"{self.path}/{name}") as file:
            yield file

    def _parsed(self, name: str, parse: Callable[[pq.ParquetFile], T]) -> T:
        """Arrow raises the same errors for a failed read and for bad content, so after one the two are done apart."""
        path = f"{self.path}/{name}"

        def checked(source: pa.NativeFile) -> T:
            file = pq.ParquetFile(source, pre_buffer=bool(self.url), page_checksum_verification=True)
            check_footer(source, file.metadata.serialized_size)
            return parse(file)

        with suppress(*UNPARSED), self.filesystem.open_input_file(path) as source:
            return checked(source)
        try:
            content = self.read_bytes(name)
        except FileNotFoundError as error:
            raise DamagedShardError(f"The shard {path} is missing. The next run computes it again.") from error
        try:
            return checked(pa.BufferReader(content))
        except UNPARSED as error:
            message = f"The shard {path} was damaged ({first_line(error)}). The next run computes it again."
            raise DamagedShardError(message, path) from error

    @contextmanager
    def _calling(self) -> Iterator[fs.FileSystem]:
        with plain_errors(self.setting) if self.url else nullcontext():
            yield self.filesystem


def _leaves(path: str, kind: pa.DataType) -> Iterator[str]:
    """Yields the Parquet columns of a field whose values may repeat."""
    if pa.types.is_struct(kind):
        for field in kind:
            yield from _leaves(f"{path}.{field.name}", field.type)
    elif kind.num_fields:
        yield from _leaves(f"{path}.list.element", kind.value_type)
    elif pa.types.is_string(kind) or pa.types.is_signed_integer(kind) or pa.types.is_float64(kind):
        yield path
