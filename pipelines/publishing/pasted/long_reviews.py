"""What the search keeps of each bucket: a row for each long review, with its bands and what it was found to be."""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.display.pasted import BANDS, LEAST_CHARACTERS, bands_of
from model.keys import halves_of, keys_of
from model.ragged import positions_of, starts_of
from pipelines.catalogue.catalogue import Catalogue, index_of_bucket, posted_by, product_numbers
from pipelines.publishing.posted import posted_counts
from pipelines.shards.store import Store
from pipelines.stages.sketches import stored_sketches

SEED = pa.schema({"bands": pa.binary(4 * BANDS), "lot": pa.uint16()})
VERDICT = pa.schema(
    {
        "is_copy": pa.bool_(),
        "is_shared": pa.bool_(),
        # These two are kept only for a pasted review, since variants may share millions.
        "review_id": pa.string(),
        "evidence": pa.string(),
    }
)
# `place` counts among the product's reviews, and `id` is a hash of all that the search reads of a review.
LONG_REVIEW = pa.schema([("product", pa.uint64()), ("place", pa.uint32()), ("id", pa.uint64()), *SEED, *VERDICT])
IDENTITY = ["product_id", "group_id", "review_id", "text_key", "posted_at", "votes"]
# Like texts mostly agree in the least of so many bins, and few texts leave them all empty.
BINS_OF_A_LOT = 4


@dataclass(frozen=True)
class Searched:
    """The reviews of a catalogue that had been posted by a date."""

    catalogue: Catalogue
    sketches: Store
    as_of: date
    stamps: np.ndarray  # for each row of the index, a hash that changes with the product and with those reviews

    @classmethod
    def of(cls, catalogue: Catalogue, sketches: Store, as_of: date) -> Self:
        facts = catalogue.index.select(["bucket", "digest"]).append_column("posted", [posted_counts(catalogue, as_of)])
        return cls(catalogue, sketches, as_of, _hashes(facts))

    def products_of(self, bucket: int) -> pa.Table:
        """Returns the bucket's rows of the index, each with its `stamp`."""
        return index_of_bucket(self.catalogue.index.append_column("stamp", [self.stamps]), bucket)

    def rows_in(self, bucket: int, long: pa.Table) -> np.ndarray:
        """Returns the places of these long reviews in the catalogue's bucket."""
        products = self.products_of(bucket)
        starts = starts_of(products["reviews"].to_numpy())
        return starts[pc.index_in(long["product"], products["stamp"]).to_numpy()] + long["place"].to_numpy()

    def updated(self, bucket: int, earlier: pa.Table, known: pa.ChunkedArray) -> tuple[pa.Table, pa.Table]:
        """Returns the bucket's long reviews, and the seeds: those that have come or gone.

        It reads only the products whose stamps are not `known`.
        """
        products = self.products_of(bucket)
        is_kept = pc.is_in(earlier["product"], products["stamp"])
        former = earlier.filter(pc.invert(is_kept))
        now = self._long_reviews(bucket, products.filter(pc.invert(pc.is_in(products["stamp"], known))), former)
        come = now.filter(pc.invert(pc.is_in(now["id"], former["id"])))
        gone = former.filter(pc.invert(pc.is_in(former["id"], now["id"])))
        return pa.concat_tables([earlier.filter(is_kept), now]), pa.concat_tables([come, gone]).select(SEED.names)

    def _long_reviews(self, bucket: int, products: pa.Table, former: pa.Table) -> pa.Table:
        """A review that is among the `former` ones keeps its verdict."""
        rows = self.catalogue.rows_of(bucket, products["product_id"])
        if not len(rows):
            return LONG_REVIEW.empty_table()
        reviews = self.catalogue.take(bucket, rows, [*IDENTITY, "length"])
        is_long = pc.and_(posted_by(reviews, self.as_of), pc.greater_equal(reviews["length"], LEAST_CHARACTERS))
        places = positions_of(np.bincount(product_numbers(reviews)))[is_long.to_numpy()]
        long = reviews.filter(is_long)
        if not len(long):
            return LONG_REVIEW.empty_table()
        ids = pa.array(_hashes(long.select(IDENTITY)))
        sketches = stored_sketches(self.sketches, bucket, long)
        bands = np.ascontiguousarray(bands_of(sketches).T >> np.uint64(32), "<u4")
        columns = [
            products["stamp"].take(pc.index_in(long["product_id"], products["product_id"])),
            places,
            ids,
            pa.Array.from_buffers(SEED.field("bands").type, len(long), [None, pa.py_buffer(bands)]),
            sketches[:, :BINS_OF_A_LOT].min(1),
            *former.select(VERDICT.names).take(pc.index_in(ids, former["id"])).columns,
        ]
        return pa.table(columns, LONG_REVIEW.names).cast(LONG_REVIEW)


def bands_in(table: pa.Table) -> np.ndarray:
    """Returns [rows, BANDS]. They are the hashes' first halves, so two may agree by chance."""
    bands = table["bands"].combine_chunks()
    values = np.frombuffer(bands.buffers()[1] or b"", "<u4", BANDS * (bands.offset + len(bands)))
    return values.reshape(-1, BANDS)[bands.offset :]


def _hashes(table: pa.Table) -> np.ndarray:
    columns = (column.combine_chunks() for column in table.columns)
    texts = (one if pa.types.is_fixed_size_binary(one.type) else one.cast(pa.string()) for one in columns)
    return halves_of(keys_of(*(text.cast(pa.binary()).fill_null(b"") for text in texts)))[:, 0]
