"""Derived rows, keyed by what they were made from, under a fingerprint of the stage's version and settings."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import key_of
from model.ragged import owners_of, starts_of
from pipelines.shards import Part, ShardFolder


@dataclass(frozen=True)
class Store:
    """The parts that were complete when it was opened. Every part has a column `key`."""

    folder: ShardFolder
    parts: tuple[Part, ...] = ()
    inputs: tuple[str, ...] = ()  # parts of an earlier stage that need no second look

    @classmethod
    def open(cls, folder: ShardFolder, force: bool = False) -> Self:
        """With `force` it opens empty, and its commit replaces what was there."""
        manifest = folder.manifest()
        if manifest is None or force:
            return cls(folder)
        return cls(folder, tuple(Part(*part) for part in manifest["parts"]), tuple(manifest["inputs"]))

    def keys(self, bucket: int, key_type: pa.DataType) -> pa.Array:
        parts = self._parts_of(bucket)
        return _keys(self.folder, parts) if parts else pa.array([], key_type)

    def lookup(self, bucket: int, keys: pa.Array) -> pa.Table:
        """A row for each of the keys, in their order. There must be at least one, and all must be stored."""
        parts = self._parts_of(bucket)
        found = pc.index_in(keys, self.keys(bucket, keys.type))
        if found.null_count:
            raise LookupError(f"{found.null_count} rows are missing from {self.folder.path}")
        rows, order = np.unique(found.to_numpy(), return_inverse=True)
        sizes = np.array([part.rows for part in parts])
        part_of, starts = owners_of(sizes)[rows], starts_of(sizes)
        pieces = [
            self.folder.read(parts[number].name).take(rows[part_of == number] - starts[number])
            for number in np.unique(part_of)
        ]
        return pa.concat_tables(pieces).take(order)

    def write(self, bucket: int, table: pa.Table) -> Part:
        """A part is named for its keys, so writing it twice is harmless."""
        keys = table["key"].cast(pa.binary()).to_pylist()
        part = Part(bucket, f"bucket-{bucket:03}/{key_of(*keys).hex()}.parquet", len(table))
        self.folder.write(part.name, table)
        return part

    def commit(self, parts: Iterable[Part], inputs: Iterable[str] = ()) -> Self:
        """Call with the stage's lock held since `open`."""
        before = self.open(self.folder)
        after = replace(self, parts=(*self.parts, *parts), inputs=(*self.inputs, *inputs))
        if after != before:
            self.folder.write_manifest({"parts": after.parts, "inputs": after.inputs})
        for replaced in set(before.parts) - set(after.parts):
            self.folder.remove(replaced.name)
        return after

    def _parts_of(self, bucket: int) -> tuple[Part, ...]:
        return tuple(part for part in self.parts if part.bucket == bucket)


@lru_cache(maxsize=4)
def _keys(folder: ShardFolder, parts: tuple[Part, ...]) -> pa.Array:
    return pa.concat_tables(folder.read(part.name, ["key"]) for part in parts)["key"].combine_chunks()


class Missing:
    """Finds, batch after batch, the first row of each key that is not stored yet."""

    def __init__(self, stored: pa.Array) -> None:
        self.stored = stored
        self.planned: set[bytes] = set()
        self.rows_seen = 0  # every row with such a key, not only the first

    def rows(self, keys: pa.Array) -> np.ndarray:
        unstored = np.flatnonzero(~pc.is_in(keys, self.stored).to_numpy(zero_copy_only=False))
        self.rows_seen += len(unstored)
        rows = []
        for row, key in zip(unstored, keys.take(unstored).to_pylist(), strict=True):
            if key not in self.planned:
                self.planned.add(key)
                rows.append(row)
        return np.array(rows, np.int32)
