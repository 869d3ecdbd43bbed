"""Writes the parts of a catalogue that differ from the earlier one's. Each is one work item."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_128_hexdigest

from model.keys import KEY, text_keys_of
from model.labels import labels_of
from pipelines.catalogue.catalogue import PRODUCTS, REVIEWS
from pipelines.catalogue.ledgers import Staging
from pipelines.catalogue.origins import ADDED, Origins
from pipelines.engine.runner import Engine, threads
from pipelines.engine.work import Item
from pipelines.shards.folder import QUICK, Part, ShardFolder
from pipelines.shards.row_slice import RowSlice
from pipelines.sources.languages import languages_of
from pipelines.workspace.queries import sql

# A review's digest tells the next ingest whether it has changed.
SCHEMAS = {"reviews": REVIEWS.append(pa.field("digest", KEY)), "products": PRODUCTS}
ROWS_PER_SECOND = 40_000


class Piece(NamedTuple):
    """A part that is to be written."""

    bucket: int
    kept: RowSlice  # rows of earlier parts
    added: int  # how many staged rows join them


def write_parts(
    staging: Staging,
    engine: Engine,
    folder: ShardFolder,
    kind: str,
    origins: Origins,
    earlier: Sequence[Part],
    part_rows: int,
) -> list[Part]:
    """Returns all parts of the reviews or of the products, in order."""
    plan: list[Part | Piece] = []
    for bucket, rows in origins.rows.items():
        plan += planned(bucket, rows, [part for part in earlier if part.bucket == bucket], part_rows)
    pieces = [piece for piece in plan if isinstance(piece, Piece)]
    added = _in_turns(staging.sql(sql(origins.added)).to_arrow_reader(part_rows), pieces)

    if engine.is_worth_starting(sum(piece.added for piece in pieces) / ROWS_PER_SECOND):
        with engine.exchange() as exchange:
            items = []
            for number, (piece, rows) in enumerate(zip(pieces, added, strict=True)):
                exchange.write(str(number), rows, QUICK)
                items.append(Item((piece, str(number)), piece.added + piece.kept.rows))
            perform = partial(_write_exchanged, folder, kind, exchange)
            written = iter(engine.run("ingest", perform, items, kind, ROWS_PER_SECOND))
    else:
        with ThreadPoolExecutor(threads()) as pool:
            written = iter(list(pool.map(partial(_write, folder, kind), pieces, added)))
    return [next(written) if isinstance(step, Piece) else step for step in plan]


def planned(bucket: int, origins: np.ndarray, earlier: Sequence[Part], part_rows: int) -> Iterator[Part | Piece]:
    """Keeps each earlier part whose rows still stand together, and cuts the rows between those into even pieces.

    A small part is not kept in a bucket that has changed, so that it joins its neighbours.
    """
    size = sum(part.rows for part in earlier)
    is_unchanged = np.array_equal(origins, np.arange(size))
    places = np.full(size, -1)
    places[origins[origins != ADDED]] = np.flatnonzero(origins != ADDED)

    def pieces(rows: np.ndarray) -> Iterator[Piece]:
        for own in np.array_split(rows, math.ceil(len(rows) / part_rows)) if len(rows) else []:
            yield Piece(bucket, RowSlice.of(earlier, own[own != ADDED]), int(np.sum(own == ADDED)))

    done = start = 0
    for part in earlier:
        own = places[start : start + part.rows]
        start += part.rows
        if own.min() >= 0 and own[-1] - own[0] == part.rows - 1 and (is_unchanged or 2 * part.rows >= part_rows):
            yield from pieces(origins[done : own[0]])
            yield part
            done = own[-1] + 1
    yield from pieces(origins[done:])


def _in_turns(reader: pa.RecordBatchReader, pieces: list[Piece]) -> Iterator[pa.Table]:
    """Yields each piece's added rows."""
    waiting = reader.schema.empty_table()
    for piece in pieces:
        while len(waiting) < piece.added:
            waiting = pa.concat_tables([waiting, pa.table(reader.read_next_batch())])
        yield waiting[: piece.added]
        waiting = waiting[piece.added :]


def _write_exchanged(folder: ShardFolder, kind: str, exchange: ShardFolder, task: tuple[Piece, str]) -> Part:
    piece, name = task
    return _write(folder, kind, piece, exchange.read(name))


def _write(folder: ShardFolder, kind: str, piece: Piece, added: pa.Table) -> Part:
    """A part is named by a hash of its content, so writing it twice is harmless."""
    schema = SCHEMAS[kind]
    tables = [folder.read(part.name, rows=rows) for part, rows in piece.kept.pieces]
    if len(added):
        tables.append(_completed(added).select(schema.names).cast(schema))
    ids = [name for name in ("product_id", "review_id") if name in schema.names]
    rows = pa.concat_tables(tables).sort_by([(name, "ascending") for name in ids])
    content = folder.encoded(rows, QUICK)
    part = Part(piece.bucket, f"{kind}/bucket-{piece.bucket:03}-{xxh3_128_hexdigest(content)}.parquet", len(rows))
    folder.write_bytes(part.name, content)
    return part


def _completed(rows: pa.Table) -> pa.Table:
    """Adds the text's key and length, and gives reviews the label and the language that their source leaves open."""
    title, text = rows["title"], rows["text"]
    documents = pc.coalesce(pc.binary_join_element_wise(title, text, "\n"), title, text, "").combine_chunks()
    rows = rows.append_column("text_key", text_keys_of(documents)).append_column("length", pc.utf8_length(documents))
    if "label" not in rows.column_names:
        return rows
    labels = pc.coalesce(rows["label"].cast(pa.int8()), labels_of(rows["votes"]))
    rows = rows.set_column(rows.column_names.index("label"), "label", labels)
    return rows.set_column(rows.column_names.index("language"), "language", languages_of(rows))
