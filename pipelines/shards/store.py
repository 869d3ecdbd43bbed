"""Derived rows, keyed by what they were made from, under a fingerprint of the stage's version and settings."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.hash_index import HashIndex
from model.keys import KEY, fingerprint, halves_of, key_of
from model.progress import log
from pipelines.shards.folder import MANIFEST, QUICK, DamagedShardError, Part, ShardFolder
from pipelines.shards.row_slice import pieces_of

PART_NAME = re.compile(r"bucket-(\d+)/\w+\.parquet")
KEYS_NAME = re.compile(r"keys/(\d+)-(\d+)-\w+\.parquet")
# The keys of a bucket's first parts are also kept in one file, so that a search opens at most so many more.
MOST_LOOSE_PARTS = 8
# As ShardFolder.read: from a folder, a name, columns and rows.
Read = Callable[[ShardFolder, str, list[str] | None, np.ndarray], pa.Table]


@dataclass(frozen=True)
class Store:
    """The parts that were whole when it was opened. Every part has a column `key`."""

    folder: ShardFolder
    parts: tuple[Part, ...] = ()
    inputs: tuple[str, ...] = ()  # the parts of its input for which it has every row
    covers: str | None = None  # the catalogue that the stage last finished
    joined: tuple[tuple[int, int], ...] = ()  # buckets, and how many of their parts have their keys in one file

    @classmethod
    def open(cls, folder: ShardFolder, force: bool = False) -> Self:
        """Opens the store without the parts that were lost or cut short, and with those of an interrupted run.

        With `force` it opens empty, and its commit replaces what was there.
        """
        manifest = folder.manifest() or {}
        if force:
            return cls(folder)
        listed = {name: Part(bucket, name, rows) for bucket, name, rows in manifest.get("parts", [])}
        sizes = folder.sizes()
        parts = {}
        for name in (*(name for name in listed if name in sizes), *sorted(sizes.keys() - listed)):
            if name in listed and manifest.get("bytes", {}).get(name) == sizes[name]:
                parts[name] = listed[name]
            elif (named := PART_NAME.fullmatch(name)) and (rows := folder.rows_in(name)):
                parts[name] = Part(int(named[1]), name, rows)
        store = cls(folder, tuple(parts.values()))
        found = [(int(named[1]), int(named[2]), name) for name in sizes if (named := KEYS_NAME.fullmatch(name))]
        store = replace(store, joined=tuple(one[:2] for one in found if one[2] == store._keys_name(*one[:2])))
        if lost := len(listed.keys() - parts):
            log.warning("%d shards in %s were lost or damaged, and their rows are computed again", lost, folder.path)
            return store
        return replace(store, inputs=tuple(manifest.get("inputs", ())), covers=manifest.get("covers"))

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts)

    def keys(self, bucket: int, key_type: pa.DataType) -> pa.Array:
        parts, tables = self.parts_of(bucket), []
        if count := dict(self.joined).get(bucket):
            with suppress(DamagedShardError):  # A later commit may have replaced the file.
                parts, tables = parts[count:], [self.folder.read(self._keys_name(bucket, count))]
        tables += [self.folder.read(part.name, ["key"]) for part in parts]
        return pa.concat_tables(tables)["key"].combine_chunks() if tables else pa.array([], key_type)

    def lookup(
        self, bucket: int, keys: pa.Array, columns: list[str] | None = None, read: Read = ShardFolder.read
    ) -> pa.Table:
        """Returns a row for each of the keys, in their order. There must be at least one, and all must be stored."""
        found = _places_of(keys, self.keys(bucket, keys.type))
        if found.null_count:
            raise DamagedShardError(f"{found.null_count} rows are missing from {self.folder.path}. Run again.")
        rows, order = np.unique(found.to_numpy(), return_inverse=True)
        pieces = pieces_of(self.parts_of(bucket), rows)
        return pa.concat_tables(read(self.folder, part.name, columns, own) for part, own in pieces).take(order)

    def write(self, bucket: int, table: pa.Table) -> Part:
        """Writes a part. It is named by a hash of its keys, so writing it twice is harmless."""
        keys = table["key"].cast(pa.binary()).to_pylist()
        part = Part(bucket, f"bucket-{bucket:03}/{key_of(*keys).hex()}.parquet", len(table))
        self.folder.write(part.name, table)
        return part

    def commit(self, parts: Iterable[Part], covers: str | None, inputs: Iterable[str] = ()) -> Self:
        """Adds the parts to the manifest and removes every unlisted file. Hold the stage's lock from `open` on."""
        kept = tuple(dict.fromkeys((*self.parts, *parts)))
        after = replace(self, parts=kept, inputs=tuple(inputs), covers=covers)._with_joined_keys()
        sizes = self.folder.sizes()
        recorded = {part.name: sizes.get(part.name) for part in kept}
        self.folder.write_manifest({"parts": kept, "inputs": after.inputs, "covers": covers, "bytes": recorded})
        for name in sizes.keys() - recorded - {MANIFEST, *(after._keys_name(*one) for one in after.joined)}:
            self.folder.remove(name)
        return after

    def parts_of(self, bucket: int) -> tuple[Part, ...]:
        return tuple(self._by_bucket.get(bucket, ()))

    @cached_property
    def _by_bucket(self) -> dict[int, list[Part]]:
        found: dict[int, list[Part]] = {}
        for part in self.parts:
            found.setdefault(part.bucket, []).append(part)
        return found

    def _keys_name(self, bucket: int, count: int) -> str:
        return f"keys/{bucket:03}-{count}-{fingerprint(self.parts_of(bucket)[:count])}.parquet"

    def _with_joined_keys(self) -> Self:
        joined = dict(self.joined)
        for bucket, parts in self._by_bucket.items():
            if len(parts) - joined.get(bucket, 0) > MOST_LOOSE_PARTS:
                keys = pa.table({"key": self.keys(bucket, pa.null())})
                self.folder.write(self._keys_name(bucket, len(parts)), keys, QUICK)
                joined[bucket] = len(parts)
        return replace(self, joined=tuple(joined.items()))


def _places_of(keys: pa.Array, stored: pa.Array) -> pa.Array:
    """Returns each key's place among the stored ones, or null."""
    if keys.type != KEY:
        return pc.index_in(keys, stored)
    places = np.flatnonzero(HashIndex(halves_of(keys)[:, 0]).holds(halves_of(stored)[:, 0]))
    return pa.array(places).take(pc.index_in(keys, stored.take(places)))


def unstored(keys: pa.Array, stored: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Finds the keys that are not stored. Returns the first row of each, in order, and then all their rows."""
    rows = np.flatnonzero(_places_of(keys, stored).is_null().to_numpy(zero_copy_only=False))
    firsts = np.unique(keys.take(rows).dictionary_encode().indices.to_numpy(), return_index=True)[1]
    return rows[firsts], rows
