"""A snapshot of the sources: reviews and products in buckets, which later stages read and never change."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.keys import KEY, fingerprint, key_of
from model.ragged import positions_of, starts_of
from model.signals.stars import stars_of
from pipelines.catalogue.contents import Contents
from pipelines.engine.caches import kept
from pipelines.shards.folder import Part, ShardFolder
from pipelines.shards.row_slice import Pieces, pieces_of

_DOCUMENT = {
    "photos": pa.list_(pa.string()),
    "category": pa.string(),
    "text_key": KEY,
    "length": pa.int64(),
    "group_id": pa.string(),
}
PRODUCTS = pa.schema({"product_id": pa.string(), "title": pa.string(), "text": pa.string(), **_DOCUMENT})
REVIEWS = pa.schema(
    {
        "product_id": pa.string(),
        "review_id": pa.string(),
        "title": pa.string(),
        "text": pa.string(),
        "rating": pa.float64(),
        "posted_at": pa.timestamp("us"),
        "votes": pa.int64(),
        "down_votes": pa.int64(),
        "label": pa.int8(),
        "split": pa.string(),
        **_DOCUMENT,
        "language": pa.string(),
        "verified": pa.bool_(),
        "reply": pa.string(),
        "incentivized": pa.bool_(),
        "personal_data": pa.string(),  # the kinds of details that were masked
        "reviewer": pa.uint64(),  # a keyed hash of reviewer_id
        "own_cells": pa.string(),  # see model/context/cells.py
        # What a shopper sees, where that is more than the content in title and text.
        "shown_title": pa.string(),
        "shown_text": pa.string(),
    }
)
REJECTS_FILE = "rejects.parquet"
SHARED = "shared"
# An evaluation holds this many reviews in memory at once.
REVIEWS_IN_A_WAVE = 200_000


def bucket_of(name: str, buckets: int) -> int:
    """`name` is a product's group_id if it has one, so that variants lie together, and else its product_id."""
    return int.from_bytes(key_of(b"bucket", name.encode())[:8], "little") % buckets


def posted_by(reviews: pa.Table, as_of: date) -> pa.Array:
    """Returns a mask of the reviews posted by the end of that day, UTC. One without a date always counts."""
    return pc.less_equal(reviews["posted_at"], datetime.combine(as_of, time.max)).fill_null(True).combine_chunks()


def product_numbers(reviews: pa.Table) -> np.ndarray:
    """Numbers the products from 0 in order of appearance, and returns each review's product number."""
    return reviews["product_id"].combine_chunks().dictionary_encode().indices.to_numpy()


def stars_among(reviews: pa.Table) -> np.ndarray:
    """Returns the star-rating signals of each review. The table must hold whole products."""
    return stars_of(reviews["rating"].to_numpy(), product_numbers(reviews))


@dataclass(frozen=True)
class Catalogue:
    """Within a bucket, the products and the reviews are in the order of their ids."""

    id: str
    snapshots: ShardFolder
    contents: Contents

    @property
    def folder(self) -> ShardFolder:
        return self.snapshots / self.id

    @property
    def part_folder(self) -> ShardFolder:
        return self.snapshots / SHARED

    @property
    def index(self) -> pa.Table:
        """A row for each product, in the catalogue's order.

        Its columns include bucket, product_id, group_id, the number of its `reviews`, `last_posted_at`, and a `digest`
        that changes whenever the product or one of its reviews does.
        """
        return stored_index(self.folder, self.contents.index_file)

    @property
    def buckets(self) -> list[int]:
        """The buckets that hold reviews."""
        return sorted({part.bucket for part in self.contents.reviews})

    @property
    def size(self) -> int:
        """How many reviews it has."""
        return sum(part.rows for part in self.contents.reviews)

    def waves(self) -> list[list[int]]:
        """Groups the buckets, so that each group has about REVIEWS_IN_A_WAVE reviews."""
        buckets = self.buckets
        size = max(1, len(buckets) * REVIEWS_IN_A_WAVE // self.size)
        return [buckets[start : start + size] for start in range(0, len(buckets), size)]

    @property
    def is_whole(self) -> bool:
        """Whether every file is present and readable. Only files whose size differs from the manifest are opened."""
        contents = self.contents
        own = [REJECTS_FILE, contents.index_file]
        parts = [part.name for part in (*contents.reviews, *contents.products)]
        for folder, names in ((self.folder, own), (self.part_folder, parts)):
            sizes = folder.sizes()
            doubtful = [name for name in names if name not in sizes or sizes[name] != contents.bytes.get(name)]
            if any(folder.rows_in(name) is None for name in doubtful):
                return False
        return True

    @cached_property
    def newest(self) -> np.datetime64:
        """When the last review was posted, which is about when the votes were counted. NaT without dates."""
        today = datetime.now(UTC).date()
        dates = [self.index.select(["last_posted_at"]).rename_columns(["posted_at"])]
        dates += [reviews.select(["posted_at"]) for reviews in self.reviews_of_products_after(today)]
        every = pa.concat_tables(dates)
        return np.datetime64(pc.max(every.filter(posted_by(every, today))["posted_at"]).as_py(), "us")

    def reviews_of_products_after(self, day: date) -> list[pa.Table]:
        """Returns product_id and posted_at of all reviews of the products that have one from after that day."""
        later = self.index.filter(pc.field("last_posted_at") > datetime.combine(day, time.max))
        return [
            self.take(bucket, self.rows_of(bucket, later["product_id"]), ["product_id", "posted_at"])
            for bucket in pc.unique(later["bucket"]).to_pylist()
        ]

    @property
    def first_day(self) -> date | None:
        """The day of the earliest review. None if a review has no date, since that one counts on every day."""
        dates = pa.concat_tables(self.read(part, ["posted_at"]) for part in self.contents.reviews)["posted_at"]
        return None if dates.null_count else pc.min(dates).as_py().date()

    def ages(self, reviews: pa.Table) -> np.ndarray:
        """Returns each review's age in days when the votes were counted, or NaN if it has no date."""
        return ((self.newest - reviews["posted_at"].to_numpy()) / np.timedelta64(1, "D")).clip(0)

    def parts(self, bucket: int) -> list[Part]:
        return [part for part in (*self.contents.products, *self.contents.reviews) if part.bucket == bucket]

    def review_parts(self, bucket: int) -> list[Part]:
        return [part for part in self.contents.reviews if part.bucket == bucket]

    def read(self, part: Part, columns: list[str] | None = None, rows: np.ndarray | None = None) -> pa.Table:
        columns = columns or (PRODUCTS if part.name.startswith("products") else REVIEWS).names
        return self.part_folder.read(part.name, columns, rows)

    def read_pieces(self, pieces: Pieces, columns: list[str]) -> pa.Table:
        return pa.concat_tables(self.read(part, columns, rows) for part, rows in pieces)

    def reviews(self, bucket: int, columns: list[str]) -> pa.Table:
        return pa.concat_tables(self.read(part, columns) for part in self.review_parts(bucket))

    def rows_of(self, bucket: int, product_ids: pa.Array | pa.ChunkedArray) -> np.ndarray:
        """Returns the places in the bucket of these products' reviews, in rising order. Other products are ignored."""
        index = self._index_of(bucket)
        sizes = index["reviews"].to_numpy()
        is_wanted = pc.is_in(index["product_id"], product_ids).to_numpy()
        return np.repeat(starts_of(sizes)[is_wanted], sizes[is_wanted]) + positions_of(sizes[is_wanted])

    def take(self, bucket: int, rows: np.ndarray, columns: list[str]) -> pa.Table:
        """Returns the reviews at these places of the bucket, of which there is at least one. It reads little else."""
        return self.read_pieces(pieces_of(self.review_parts(bucket), rows), columns)

    def pictured_reviews(self, bucket: int, more: Sequence[str] = ()) -> pa.Table:
        """Returns product_id, review_id, photos and more columns of the bucket's reviews that name a photo."""
        columns = ["product_id", "review_id", "photos", *more]
        index = self._index_of(bucket).filter(pc.field("review_photos") > 0)
        rows = self.rows_of(bucket, index["product_id"])
        reviews = self.take(bucket, rows, columns) if len(rows) else REVIEWS.empty_table().select(columns)
        return reviews.filter(pc.greater(pc.list_value_length(reviews["photos"]), 0))

    def documents(self, bucket: int, columns: list[str]) -> pa.Table:
        """Returns a bucket's products, followed by its reviews."""
        return pa.concat_tables(self.read(part, columns) for part in self.parts(bucket))

    def products(self, bucket: int, columns: list[str]) -> pa.Table:
        return pa.concat_tables(self.read(p, columns) for p in self.contents.products if p.bucket == bucket)

    def products_named(self, bucket: int, product_ids: pa.Array | pa.ChunkedArray, columns: list[str]) -> pa.Table:
        """Returns a row for each of the ids, which may repeat. It reads little else."""
        if not len(product_ids):
            return PRODUCTS.empty_table().select(columns)
        places = pc.index_in(product_ids, self._index_of(bucket)["product_id"]).to_numpy()
        rows, order = np.unique(places, return_inverse=True)
        parts = [part for part in self.contents.products if part.bucket == bucket]
        return self.read_pieces(pieces_of(parts, rows), columns).take(order)

    def categories(self, bucket: int, reviews: pa.Table) -> pa.Array:
        """Returns the category of each review's product."""
        return self.products_named(bucket, reviews["product_id"], ["category"])["category"].combine_chunks()

    def bucket_with(self, product_id: str) -> int:
        """Returns the bucket of a product, or 0 if the catalogue lacks it."""
        place = pc.index(self.index["product_id"], product_id).as_py()
        return self.index["bucket"][place].as_py() if place >= 0 else 0

    def ids_of_parts(self, bucket: int) -> dict[Part, str]:
        """A part's name holds a hash of its content."""
        return {part: part.name for part in self.review_parts(bucket)}

    def ids_with_products(self, bucket: int, *facts: object) -> dict[Part, str]:
        """Returns a name for each review part that also changes with the bucket's products, and with the facts."""
        products = [part.name for part in self.contents.products if part.bucket == bucket]
        return {part: fingerprint(part.name, products, facts) for part in self.review_parts(bucket)}

    def _index_of(self, bucket: int) -> pa.Table:
        return index_of_bucket(self.index, bucket)


def index_of_bucket(index: pa.Table, bucket: int) -> pa.Table:
    start, end = np.searchsorted(index["bucket"].to_numpy(), [bucket, bucket + 1])
    return index[start:end]


@kept(2)
def stored_index(folder: ShardFolder, name: str) -> pa.Table:
    return folder.read(name).combine_chunks()
