"""A local copy of our fields of a database's table. With a column of change times, only changed rows are fetched.

The copy holds no other column, so no reviewer's name or address. Each row has a version: a hash of its key, its
change time, its votes and its moderation. A night compares the versions of all rows, which also finds the deleted
ones, and a row that a slow transaction committed with an old time.
"""

import json
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import BaseModel

from model.errors import UserError
from model.keys import KEY, fingerprint, keys_of
from model.progress import Progress, log
from pipelines.shards.footer import check_footer, seal_footer
from pipelines.sources.database_table import DatabaseTable
from pipelines.sources.fields import FieldReader
from pipelines.sources.mapping import Mapping
from pipelines.sources.nested_columns import with_nested_columns
from pipelines.sources.rows import BATCH_ROWS, Rows
from pipelines.workspace import atomic

VERSION = 1
# A whole read mends any change that left the change time as it was.
DAYS_BETWEEN_WHOLE_READS = 7
# Beyond this share of the rows, fetching them by key is slower than reading all.
MOST_CHANGED = 0.3
# Shops often count a vote or hide a review without touching the row's change time.
WATCHED_FIELDS = ("votes", "down_votes", "total_votes", "published", "hidden")
# A change time may be local, in any zone.
CLOCK_DOUBT = timedelta(days=2)


class _ChangedMeanwhileError(Exception):
    """The fetched rows differ from their versions, as they can in a table without transactions, such as MyISAM's."""


class Card(BaseModel):
    """What the copy's Parquet metadata says about it."""

    mapping: Mapping
    columns: list[str]  # of the table
    read_whole_at: datetime
    nested_columns: list[str] = []  # the keys of its JSON columns, which a few changed rows may all lack
    digest: str = ""
    version_columns: list[str] = []  # the key, the change time, and the watched columns
    # The latest change time, if it is too coarse to rule out another change within it.
    open_time: str | None = None


@dataclass(frozen=True)
class Copy:
    path: Path
    card: Card

    def batches(self) -> Iterator[pa.Table]:
        with pq.ParquetFile(self.path, page_checksum_verification=True, buffer_size=2**20, pre_buffer=False) as file:
            yield from map(pa.table, file.iter_batches(BATCH_ROWS, use_threads=False))


def copied(table: DatabaseTable, reader: FieldReader, path: Path, changed_at: str | None, force: bool) -> Copy:
    """Brings the copy at `path` up to date."""
    earlier = _stored(path) if changed_at and not force else None
    if earlier and _is_reusable(earlier.card, table, reader):
        try:
            if copy := _with_changes(table, reader, earlier):
                return copy
        except _ChangedMeanwhileError:
            log.warning("%s changed while it was read, so it is read whole", reader.mapping.path)
            reader = reader.afresh()
    return _whole(table, reader, path, changed_at)


def _stored(path: Path) -> Copy | None:
    """Returns the copy, unless it is missing or damaged."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        footer = pq.read_metadata(path)
        with pa.OSFile(str(path)) as file:
            check_footer(file, footer.serialized_size)
        copy = Copy(path, Card.model_validate_json(footer.metadata[b"premise.card"]))
        deque(copy.batches(), maxlen=0)  # Reading checks each page's checksum.
        return copy
    return None


def _is_reusable(card: Card, table: DatabaseTable, reader: FieldReader) -> bool:
    is_recent = datetime.now(UTC) - card.read_whole_at < timedelta(days=DAYS_BETWEEN_WHOLE_READS)
    is_alike = reader.mapper.saved.items() <= card.mapping.recognised.items() and card.columns == table.column_names()
    # Naming the source afresh lets in the columns that were held back to keep the ids.
    is_released = bool(card.mapping.held_back) and not reader.mapper.saved
    return is_recent and is_alike and not is_released and bool(card.version_columns)


def _whole(table: DatabaseTable, reader: FieldReader, path: Path, changed_at: str | None) -> Copy:
    card = Card(
        mapping=reader.mapping, columns=table.column_names() if changed_at else [], read_whole_at=datetime.now(UTC)
    )
    if changed_at:
        changed_at = _column_called(changed_at, card.columns, reader.mapping.path)
    latest: list[str | None] = []

    def batches() -> Iterator[pa.Table]:
        progress = Progress("ingest", "rows of the database")
        for number, rows in enumerate(with_nested_columns(_numbered(table.batches()))):
            batch = reader.batch(rows)
            if changed_at and not number:
                card.version_columns = _version_columns(table, reader, card.columns, changed_at)
            if card.version_columns:
                latest.append(pc.max(rows.columns[changed_at]).as_py())
            yield _versioned(batch, rows.columns, card.version_columns)
            progress.reach(rows.numbers[-1] if rows.numbers else 0)
        reader.finish()
        card.nested_columns = [name for name in reader.mapper.seen if "." in name and name not in card.columns]
        card.open_time = _open_time(latest)

    return _written(path, batches(), card)


def _with_changes(table: DatabaseTable, reader: FieldReader, earlier: Copy) -> Copy | None:
    """Returns None if the table is better read whole."""
    card = earlier.card.model_copy(deep=True)
    keys: list[Any] = []
    found, times = [], []
    for columns, raw_keys in table.narrow_batches(card.version_columns):
        keys += raw_keys
        found.append(_versions(columns.columns))
        times.append(columns[1].combine_chunks())
    versions, change_times = pa.concat_arrays(found), pa.concat_arrays(times)
    if None in keys or len(set(keys)) < len(keys):
        log.warning("%s is read whole, since %r is empty or repeats", card.mapping.path, card.version_columns[0])
        return None
    stored = pq.read_table(earlier.path, columns=["version"], page_checksum_verification=True)["version"]
    is_settled = pc.not_equal(change_times, card.open_time or "").fill_null(True)
    is_kept = pc.and_(pc.is_in(versions, stored), is_settled)
    wanted = [keys[row] for row in pc.indices_nonzero(pc.invert(is_kept)).to_pylist()]
    if not keys or len(wanted) > max(MOST_CHANGED * len(keys), BATCH_ROWS):
        return None
    log.info("ingest: fetching %d new or changed rows of the %d in %s", len(wanted), len(keys), card.mapping.path)
    if not wanted and len(stored) == len(versions):
        return earlier
    card.open_time = _open_time([pc.max(change_times).as_py()])
    reader.adopt(card.mapping)
    # A row is numbered by its place in the table, as in a whole read.
    places = pc.index_in(stored, pc.if_else(is_kept, versions, pa.scalar(None, KEY)))

    def batches() -> Iterator[pa.Table]:
        done = 0
        for batch in earlier.batches():
            yield _placed(batch, places.slice(done, len(batch)))
            done += len(batch)
        fetched = table.batches_with(card.version_columns[0], wanted)
        new = [
            _versioned(reader.batch(rows), rows.columns, card.version_columns)
            for rows in with_nested_columns(_numbered(fetched), card.nested_columns)
        ]
        if wanted:
            rows = pa.concat_tables(new)
            rows = _placed(rows, pc.index_in(rows["version"], versions))
            if len(rows) != len(wanted):
                raise _ChangedMeanwhileError
            yield rows

    return _written(earlier.path, batches(), card)


def _written(path: Path, batches: Iterator[pa.Table], card: Card) -> Copy:
    """Writes the batches, and then the card with a digest that does not depend on their order."""
    total = np.zeros(2, np.uint64)
    first = next(batches)
    with atomic.draft_file(path) as draft:
        options = {"compression": "lz4", "use_dictionary": False, "write_statistics": False}
        with pq.ParquetWriter(draft, first.schema, write_page_checksum=True, **options) as writer:
            batch: pa.Table | None = first
            while batch is not None:
                writer.write_table(batch)
                total += np.frombuffer(b"".join(batch["whole_row"].to_pylist()), np.uint64).reshape(-1, 2).sum(axis=0)
                batch = next(batches, None)
            card.digest = fingerprint(total.tolist(), card.mapping.columns)
            writer.add_key_value_metadata({"premise.card": json.dumps(card.model_dump(mode="json"))})
        with draft.open("r+b") as file:
            seal_footer(file)
    return Copy(path, card)


def _numbered(tables: Iterator[pa.Table]) -> Iterator[Rows]:
    done = 0
    for table in tables:
        yield Rows(table, list(range(done + 1, done + 1 + len(table))), [None] * len(table))
        done += len(table)


def _versioned(batch: pa.Table, columns: pa.Table, version_columns: list[str]) -> pa.Table:
    """Replaces the whole row, which has every column of the source, with its hash, and adds the row's version."""
    hashes = keys_of(batch["whole_row"].combine_chunks().cast(pa.binary()))
    batch = batch.set_column(batch.column_names.index("whole_row"), "whole_row", hashes)
    versions = _versions([columns[name] for name in version_columns]) if version_columns else hashes
    return batch.append_column("version", versions)


def _versions(columns: list[pa.ChunkedArray]) -> pa.Array:
    return keys_of(*(column.combine_chunks().fill_null("\0").cast(pa.binary()) for column in columns))


def _placed(batch: pa.Table, places: pa.ChunkedArray) -> pa.Table:
    """Numbers the rows by their places, and drops those that have none."""
    numbers = pc.add(places.cast(pa.int64()), 1)
    return batch.set_column(batch.column_names.index("row_number"), "row_number", numbers).filter(places.is_valid())


def _version_columns(table: DatabaseTable, reader: FieldReader, columns: list[str], changed_at: str) -> list[str]:
    mapping = reader.mapping
    plain = {name.casefold(): name for name in columns}
    mapped = {field: plain[name.casefold()] for field, name in mapping.columns.items() if name.casefold() in plain}
    key = table.primary_key[0] if len(table.primary_key) == 1 else mapped.get("review_id")
    if key is None:
        raise UserError(
            f"--changed-at needs a key for each row, and {mapping.path} has neither a primary key of one column nor "
            'a column of review ids. Name one with --map review_id=COLUMN, or read it whole with --changed-at "".'
        )
    where = reader.where or ""
    deciding = [source for field, source in mapping.columns.items() if field in WATCHED_FIELDS or _names(where, field)]
    return [key, changed_at, *(name for name in columns if any(_names(text, name) for text in (where, *deciding)))]


def _names(expression: str, column: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(column)}(?!\w)", expression, re.IGNORECASE))


def _column_called(wanted: str, columns: list[str], address: str) -> str:
    for name in columns:
        if name.casefold() == wanted.casefold():
            return name
    raise UserError(f"--changed-at names {wanted!r}, but the columns of {address} are: {', '.join(columns)}.")


def _open_time(times: list[str | None]) -> str | None:
    """A row can change again in the second, or on the day, in which it was read. Such rows are fetched once more."""
    latest = max(filter(None, times), default=None)
    if latest is None or "." in latest:
        return None
    with suppress(ValueError, OverflowError, OSError):
        moment = datetime.fromtimestamp(int(latest), UTC) if latest.isdigit() else datetime.fromisoformat(latest)
        if datetime.now(UTC) - moment.replace(tzinfo=UTC) > CLOCK_DOUBT:
            return None
    return latest
