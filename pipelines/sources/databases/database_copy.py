"""A local copy of our fields of a database's table. With --changed-at, only changed rows are fetched.

The copy holds no other column but those of signals.columns, so no reviewer's name or address, and their id only as a
keyed hash. Each row has a version: the database's hash of the whole row.
A night compares the versions of all rows, and so finds every new, edited and deleted one. A change time
could not: shops count votes, moderate and edit without touching it, and a slow transaction commits an old one.
"""

import json
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import BaseModel

from model.errors import UserError
from model.keys import KEY, fingerprint, keys_of
from model.progress import Progress, log
from pipelines.shards.footer import check_footer, seal_footer
from pipelines.sources.columns.expressions import is_unsteady
from pipelines.sources.columns.mapping import Mapping
from pipelines.sources.columns.nested_columns import with_nested_columns
from pipelines.sources.databases.database_table import DatabaseTable, Listing
from pipelines.sources.fields import FieldReader
from pipelines.sources.names.usual_names import bare
from pipelines.sources.rows import BATCH_ROWS, Rows
from pipelines.workspace import atomic

VERSION = 3
# Beyond this share of the rows, fetching them by key is slower than reading all.
MOST_CHANGED = 0.3


class _MustReadWholeError(Exception):
    """The changed rows alone would not give what a whole read gives. The message says why."""


class Card(BaseModel):
    """What the copy's Parquet metadata says about it."""

    mapping: Mapping
    columns: list[str] = []  # of the table
    key: str | None = None  # the column by which rows are fetched
    nested_columns: list[str] = []  # the keys of its JSON columns, which a few changed rows may all lack
    filled_columns: set[str] = set()  # those of either kind that had a value when the mapping was made
    binary_ids: set[str] = set()
    digest: str = ""


@dataclass(frozen=True)
class Copy:
    path: Path
    card: Card

    def batches(self) -> Iterator[pa.Table]:
        with pq.ParquetFile(self.path, page_checksum_verification=True, buffer_size=2**20, pre_buffer=False) as file:
            yield from map(pa.table, file.iter_batches(BATCH_ROWS, use_threads=False))


def copied(table: DatabaseTable, reader: FieldReader, path: Path, changed_at: str | None, force: bool) -> Copy:
    """Brings the copy at `path` up to date."""
    card = Card(mapping=reader.mapping)
    if not changed_at:
        return _whole(table, reader, path, card, None)
    card.columns = table.column_names()
    _require_column(changed_at, card.columns, reader.mapping.path)
    earlier = None if force else _stored(path)
    if earlier and not _is_reusable(earlier.card, card.columns, reader):
        earlier = None
    card.key = (earlier and earlier.card.key) or _key(table, reader, card.columns)
    if earlier:
        table.binary_ids |= earlier.card.binary_ids
    # The rows are listed before they are fetched. In a table without transactions, such as MyISAM's, a row that
    # changes in between then keeps an old version, and is fetched again tomorrow.
    listing = table.listing(card.key)
    if listing.key_texts.null_count or pc.count_distinct(listing.key_texts).as_py() < len(listing.keys):
        log.warning("%s is read whole, since %r is empty or repeats", reader.mapping.path, card.key)
        return _whole(table, reader, path, card, None)
    if earlier:
        try:
            return _with_changes(table, reader.afresh(), earlier, card.key, listing)
        except _MustReadWholeError as reason:
            log.info("ingest: %s is read whole, since %s", reader.mapping.path, reason)
    return _whole(table, reader, path, card, listing)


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


def _is_reusable(card: Card, columns: list[str], reader: FieldReader) -> bool:
    is_alike = reader.mapper.saved.items() <= card.mapping.recognised.items() and card.columns == columns
    # Naming the source afresh lets in the columns that were held back to keep the ids.
    is_released = card.mapping.holds_columns_back and not reader.mapper.saved
    return is_alike and not is_released


def _whole(table: DatabaseTable, reader: FieldReader, path: Path, card: Card, listing: Listing | None) -> Copy:
    version_of = dict(zip(listing.key_texts.to_pylist(), listing.hashes.to_pylist(), strict=True)) if listing else {}

    def batches() -> Iterator[pa.Table]:
        progress = Progress("ingest", "rows of the database")
        for rows in with_nested_columns(_numbered(table.batches())):
            card.filled_columns |= _filled(rows)
            keys = rows.columns[card.key].to_pylist() if listing else [None] * len(rows.numbers)
            yield _versioned(reader.batch(rows), pa.array(map(version_of.get, keys), KEY))
            progress.reach(rows.numbers[-1] if rows.numbers else 0)
        reader.finish()
        card.nested_columns = [name for name in reader.mapper.seen if "." in name and name not in card.columns]
        card.binary_ids = table.binary_ids

    return _written(path, batches(), card)


def _with_changes(table: DatabaseTable, reader: FieldReader, earlier: Copy, key: str, listing: Listing) -> Copy:
    card = earlier.card.model_copy(deep=True)
    if any(map(is_unsteady, [reader.where or "", *card.mapping.given.values()])):
        raise _MustReadWholeError("--where or --map reads the clock or other rows")
    stored = pq.read_table(earlier.path, columns=["version"], page_checksum_verification=True)["version"]
    # A row is numbered by its place in the table, as in a whole read.
    places = pc.index_in(stored, listing.hashes, skip_nulls=True)
    wanted = pc.indices_nonzero(pc.invert(pc.is_in(listing.hashes, stored, skip_nulls=True)))
    size = len(listing.keys)
    if not size or len(wanted) > max(MOST_CHANGED * size, BATCH_ROWS):
        raise _MustReadWholeError("many of its rows have changed")
    log.info("ingest: fetching %d new or changed rows of the %d in %s", len(wanted), size, card.mapping.path)
    if not len(wanted) and len(stored) == size:
        return earlier
    reader.adopt(card.mapping)
    wanted_keys = listing.key_texts.take(wanted)

    def batches() -> Iterator[pa.Table]:
        done = 0
        for batch in earlier.batches():
            yield _placed(batch, places.slice(done, len(batch)))
            done += len(batch)
        fetched = table.batches_with(key, [listing.keys[row] for row in wanted.to_pylist()])
        new, new_keys = [], []
        for rows in with_nested_columns(_numbered(fetched), card.nested_columns):
            new.append(_read_alone(reader, rows, earlier.card))
            new_keys += rows.columns[key].chunks
        if new:
            new_places = wanted.take(pc.index_in(pa.chunked_array(new_keys, pa.string()), wanted_keys))
            if not len(wanted) == len(new_places) == pc.count_distinct(new_places).as_py():
                raise _MustReadWholeError("its keys did not fetch the rows that were listed")
            yield _placed(_versioned(pa.concat_tables(new), listing.hashes.take(new_places)), new_places)

    return _written(earlier.path, batches(), card)


def _read_alone(reader: FieldReader, rows: Rows, card: Card) -> pa.Table:
    """Returns our fields of some changed rows, unless it takes the other rows to tell what they mean."""
    if not _filled(rows) <= card.filled_columns:
        raise _MustReadWholeError("a column has its first values")
    try:
        batch = reader.batch(rows)
    except UserError as error:  # A whole read names the right row, if it fails too.
        raise _MustReadWholeError("a changed row cannot be read by itself") from error
    if reader.mapping != card.mapping:
        raise _MustReadWholeError("the changed rows show a column in a new light")
    unrated = rows.columns.filter(batch["rating"].is_null())
    for name in unrated.column_names:
        if bare(name) == "parentid" and set(unrated[name].to_pylist()) - {None, "", "0"}:
            raise _MustReadWholeError("a changed row may be a reply to another")
    return batch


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


def _filled(rows: Rows) -> set[str]:
    columns = rows.columns
    return {name for name in columns.column_names if pc.max(pc.binary_length(columns[name])).as_py()}


def _versioned(batch: pa.Table, versions: pa.Array) -> pa.Table:
    """Replaces the whole row, which has every column of the source, with its hash, and adds the row's version."""
    hashes = keys_of(batch["whole_row"].combine_chunks().cast(pa.binary()))
    batch = batch.set_column(batch.column_names.index("whole_row"), "whole_row", hashes)
    return batch.append_column("version", versions)


def _placed(batch: pa.Table, places: pa.ChunkedArray) -> pa.Table:
    """Numbers the rows by their places, and drops those that have none."""
    numbers = pc.add(places.cast(pa.int64()), 1)
    return batch.set_column(batch.column_names.index("row_number"), "row_number", numbers).filter(places.is_valid())


def _key(table: DatabaseTable, reader: FieldReader, columns: list[str]) -> str:
    """Returns the primary key if that is one column, and otherwise the column of the review ids."""
    if len(table.primary_key) == 1:
        return table.primary_key[0]
    mapper = reader.afresh().mapper
    (rows,) = with_nested_columns(_numbered(iter([table.first_batch()])))
    mapper.look_at(rows.columns)
    for name in columns:
        if name.casefold() == mapper.mapping.columns.get("review_id", "").casefold():
            return name
    raise UserError(
        f"--changed-at needs a key for each row, and {mapper.mapping.path} has neither a primary key of one column nor "
        'a column of review ids. Name one with --map review_id=COLUMN, or read it whole with --changed-at "".'
    )


def _require_column(wanted: str, columns: list[str], address: str) -> None:
    if wanted.casefold() not in map(str.casefold, columns):
        raise UserError(f"--changed-at names {wanted!r}, but the columns of {address} are: {', '.join(columns)}.")
