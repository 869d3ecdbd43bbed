"""The last step of ingest: writes the parts of a catalogue that differ from the earlier one's, a bucket at a time."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_128_hexdigest

from model.keys import KEY, text_keys_of
from model.labels import labels_of
from model.ragged import positions_of, starts_of
from pipelines.catalogue.bucketed import read_all, sizes_of
from pipelines.catalogue.catalogue import PRODUCTS, REVIEWS, index_of_bucket, stored_index
from pipelines.catalogue.staging import Staging
from pipelines.catalogue.summary import Summary
from pipelines.catalogue.verdicts import Judged
from pipelines.engine.engine import Engine
from pipelines.engine.work import Cost, Item
from pipelines.shards.folder import QUICK, Part, ShardFolder
from pipelines.shards.row_slice import Pieces, pieces_of
from pipelines.sources.values.languages import languages_of

# A review's digest tells the next ingest whether it has changed.
SCHEMAS = {"reviews": REVIEWS.append(pa.field("digest", KEY)), "products": PRODUCTS}
ROWS_PER_SECOND = 40_000
# In place of a row's place in the earlier catalogue's bucket.
ADDED = -1


class Piece(NamedTuple):
    """A part that is to be written."""

    bucket: int
    kept: Pieces  # of earlier parts
    is_added: np.ndarray  # for each of its rows, whether that is a staged one

    @property
    def added(self) -> int:
        return int(self.is_added.sum())


@dataclass(frozen=True)
class Writing:
    staging: Staging
    judged: list[Judged]
    snapshot: ShardFolder
    summary: Summary
    part_rows: int

    def run(self, engine: Engine) -> dict[str, list[Part]]:
        """Returns all parts of the reviews and of the products, in order."""
        added = sizes_of(item.added for item in self.judged)
        items = [Item(bucket, added[bucket]) for bucket in self.summary.buckets]
        parts = engine.map(
            "ingest", self._parts, items, "new or changed reviews", Cost(added.total() / ROWS_PER_SECOND)
        )
        parts += [part for kind in SCHEMAS for part in self._earlier(kind) if part.bucket not in self.summary.buckets]
        parts.sort(key=lambda part: part.bucket)
        return {kind: [part for part in parts if part.name.startswith(kind)] for kind in SCHEMAS}

    def _earlier(self, kind: str) -> list[Part]:
        catalogue = self.staging.earlier.catalogue
        return getattr(catalogue.contents, kind) if catalogue else []

    def _parts(self, bucket: int) -> list[Part]:
        index = index_of_bucket(stored_index(self.snapshot, self.summary.index_file), bucket)
        before = index_of_bucket(self.staging.earlier.index, bucket)
        places = pc.index_in(index["product_id"], before["product_id"])

        def staged(name: str) -> pa.Table:
            return read_all(self.staging.job_folder, [getattr(item, name) for item in self.judged], [bucket])

        is_same = pc.equal(before["own_digest"].take(places), index["own_digest"]).fill_null(False).to_numpy()
        products = staged("products")
        products = products.take(pc.index_in(index["product_id"].filter(~is_same), products["product_id"]))
        parts = self._written(bucket, "products", np.where(is_same, places.fill_null(0).to_numpy(), ADDED), products)

        # The rows of a product that was not touched follow its earlier first row.
        sizes = index["reviews"].to_numpy()
        first_rows = pa.array(starts_of(before["reviews"].to_numpy()), pa.int64()).take(places).fill_null(0).to_numpy()
        origins = np.repeat(first_rows, sizes) + positions_of(sizes)
        kept, added = staged("kept"), staged("added")
        kept_rows, added_rows = (
            starts_of(sizes)[pc.index_in(one["product_id"], index["product_id"]).to_numpy()] + one["place"].to_numpy()
            for one in (kept, added)
        )
        origins[kept_rows], origins[added_rows] = kept["former_row"].to_numpy(), ADDED
        return parts + self._written(bucket, "reviews", origins, added.take(np.argsort(added_rows)))

    def _written(self, bucket: int, kind: str, origins: np.ndarray, added: pa.Table) -> list[Part]:
        parts = []
        for step in planned(
            bucket, origins, [one for one in self._earlier(kind) if one.bucket == bucket], self.part_rows
        ):
            if isinstance(step, Piece):
                parts.append(_write(self.staging.shared, kind, step, added[: step.added]))
                added = added[step.added :]
            else:
                parts.append(step)
        return parts


def planned(bucket: int, origins: np.ndarray, earlier: Sequence[Part], part_rows: int) -> Iterator[Part | Piece]:
    """Keeps each earlier part whose rows still stand together, and cuts the rows between those into even pieces.

    In a bucket that has changed, a small part joins its neighbours.
    """
    size = sum(part.rows for part in earlier)
    is_unchanged = np.array_equal(origins, np.arange(size))
    places = np.full(size, -1)
    places[origins[origins != ADDED]] = np.flatnonzero(origins != ADDED)

    def pieces(rows: np.ndarray) -> Iterator[Piece]:
        for own in np.array_split(rows, math.ceil(len(rows) / part_rows)) if len(rows) else []:
            yield Piece(bucket, pieces_of(earlier, own[own != ADDED]), own == ADDED)

    done = start = 0
    for part in earlier:
        own = places[start : start + part.rows]
        start += part.rows
        stands_together = own.min() >= 0 and own[-1] - own[0] == part.rows - 1
        if stands_together and (is_unchanged or 2 * part.rows >= part_rows):
            yield from pieces(origins[done : own[0]])
            yield part
            done = own[-1] + 1
    yield from pieces(origins[done:])


def _write(folder: ShardFolder, kind: str, piece: Piece, added: pa.Table) -> Part:
    """The part's name holds a hash of its content, so writing it twice is harmless."""
    schema = SCHEMAS[kind]
    added = _completed(added).select(schema.names).cast(schema) if len(added) else schema.empty_table()
    rows = pa.concat_tables([*(folder.read(part.name, schema.names, own) for part, own in piece.kept), added])
    order = np.where(piece.is_added, len(rows) - len(added) + np.cumsum(piece.is_added), np.cumsum(~piece.is_added)) - 1
    content = folder.encoded(rows.take(order) if piece.kept else rows, QUICK)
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
