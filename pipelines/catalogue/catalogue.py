"""A snapshot of the sources: reviews and products in buckets, which later stages read and never change."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, Field, ValidationError, field_validator

from model.keys import KEY, key_of
from model.progress import log
from model.signals.stars import stars_of
from pipelines.shards.folder import Part, ShardFolder
from pipelines.sources.mapping import Mapping, described
from pipelines.sources.settings import BY_NAMES
from pipelines.workspace.section import Section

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
    }
)
# A snapshot whose manifest lacks `has_page_columns` was written without these, and they are read as null.
PAGE_COLUMNS = ("group_id", "language", "verified", "reply")
REJECTS_FILE = "rejects.parquet"
# A run that is still at work must not lose its catalogue to the next night's ingest.
SNAPSHOTS_KEPT = 3
# The encoders work on this many reviews at once: enough to keep workers busy, and few enough to hold in memory.
REVIEWS_IN_A_WAVE = 200_000


class ShardSettings(Section):
    buckets: int = Field(default=16, ge=1, le=4096)
    part_rows: int = Field(default=4096, ge=1, le=100_000)
    url: str | None = None

    @field_validator("url")
    @classmethod
    def _object_store(cls, url: str | None) -> str | None:
        if url is not None and not re.fullmatch(r"s3://[^/@?]+/[^/@?][^@]*", url):
            raise ValueError("use s3://BUCKET/FOLDER, with the credentials in the AWS_* variables")
        return url


class Contents(BaseModel):
    """A catalogue's manifest: its parts, and how the sources were read."""

    buckets: int
    reviews: list[Part]
    products: list[Part]
    rows_read: int
    rejects: dict[str, int]  # by the reason's first words
    local_review_photos: int
    review_photo_urls: int = 0
    photo_urls: int = 0
    review_files: list[Mapping]
    product_files: list[Mapping]
    warnings: list[str]
    review_files_id: str | None = None  # a hash of their content
    bytes: dict[str, int] = {}  # of each file
    has_page_columns: bool = False
    rules: int = BY_NAMES
    derived_ids: int = 0

    @property
    def id_warnings(self) -> list[str]:
        if not self.derived_ids:
            return []
        return [
            f"{self.derived_ids:,} reviews have no id of their own, or share one, so their review_id is derived and "
            "will not join the shop's tables. If a column holds their ids, name it with --map review_id=COLUMN"
        ]

    @property
    def holds_columns_back(self) -> bool:
        return any(mapping.held_back for mapping in self.review_files)

    @property
    def counts(self) -> dict[str, int]:
        products = sum(part.rows for part in self.products)
        return {"rows_read": self.rows_read, "rows_rejected": sum(self.rejects.values()), "products": products}

    @property
    def notes(self) -> list[str]:
        kinds = "; ".join(f"{reason}: {rows:,}" for reason, rows in self.rejects.items())
        rejected = [f"Rows for the table rejects: {kinds}."] if kinds else []
        return [*described(self.review_files), *described(self.product_files), *rejected]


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
    id: str
    folder: ShardFolder
    contents: Contents

    @property
    def buckets(self) -> list[int]:
        """The buckets that hold reviews."""
        return sorted({part.bucket for part in self.contents.reviews})

    @property
    def size(self) -> int:
        """How many reviews it has."""
        return sum(part.rows for part in self.contents.reviews)

    def waves(self, least_buckets: int = 1) -> list[list[int]]:
        """Groups the buckets, so that each group has about REVIEWS_IN_A_WAVE reviews."""
        buckets = self.buckets
        size = max(least_buckets, len(buckets) * REVIEWS_IN_A_WAVE // self.size)
        return [buckets[start : start + size] for start in range(0, len(buckets), size)]

    @property
    def review_files_id(self) -> str:
        return self.contents.review_files_id or self.id

    @property
    def is_whole(self) -> bool:
        """Whether every file is present and readable. Only files whose size differs from the manifest are opened."""
        contents = self.contents
        sizes = self.folder.sizes()
        names = [REJECTS_FILE, *(part.name for part in (*contents.reviews, *contents.products))]
        doubtful = [name for name in names if name not in sizes or sizes[name] != contents.bytes.get(name)]
        return all(self.folder.rows_in(name) is not None for name in doubtful)

    @cached_property
    def newest(self) -> np.datetime64:
        """When the last review was posted, which is about when the votes were counted. NaT without dates."""
        dates = pa.concat_tables(self.read(part, ["posted_at"]) for part in self.contents.reviews)
        past = dates.filter(posted_by(dates, datetime.now(UTC).date()))
        return np.datetime64(pc.max(past["posted_at"]).as_py(), "us")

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

    def read(self, part: Part, columns: list[str] | None = None) -> pa.Table:
        if self.contents.has_page_columns:
            return self.folder.read(part.name, columns)
        columns = columns or (PRODUCTS if part in self.contents.products else REVIEWS).names
        rows = self.folder.read(part.name, [name for name in columns if name not in PAGE_COLUMNS])
        for name in set(columns).intersection(PAGE_COLUMNS):
            rows = rows.append_column(name, pa.nulls(part.rows, REVIEWS.field(name).type))
        return rows.select(columns)

    def reviews(self, bucket: int, columns: list[str]) -> pa.Table:
        return pa.concat_tables(self.read(part, columns) for part in self.review_parts(bucket))

    def documents(self, bucket: int, columns: list[str]) -> pa.Table:
        """Returns a bucket's products, followed by its reviews."""
        return pa.concat_tables(self.read(part, columns) for part in self.parts(bucket))

    def products(self, bucket: int, columns: list[str]) -> pa.Table:
        return pa.concat_tables(self.read(p, columns) for p in self.contents.products if p.bucket == bucket)

    def categories(self, bucket: int, reviews: pa.Table) -> pa.Array:
        """Returns the category of each review's product."""
        products = self.products(bucket, ["product_id", "category"])
        return products["category"].take(pc.index_in(reviews["product_id"], products["product_id"])).combine_chunks()

    def bucket_with(self, product_id: str) -> int:
        """Returns the bucket of a product, or 0 if the catalogue lacks it."""
        likeliest = bucket_of(product_id, self.contents.buckets)
        for part in sorted(self.contents.products, key=lambda part: part.bucket != likeliest):
            if pc.index(self.read(part, ["product_id"])["product_id"], product_id).as_py() >= 0:
                return part.bucket
        return 0


class Catalogues:
    """A workspace's catalogue snapshots, of which the newest is current."""

    def __init__(self, shards: ShardFolder) -> None:
        self.folder = shards / "catalogue"

    def find(self, snapshot: str) -> Catalogue | None:
        """Returns a snapshot, or None if it does not exist or one of its files was lost or damaged."""
        contents = self._contents(snapshot)
        if contents is None:
            return None
        catalogue = Catalogue(snapshot, self.folder / snapshot, contents)
        if catalogue.is_whole:
            return catalogue
        log.warning("A shard in %s was lost or damaged, so the sources must be read again", catalogue.folder.path)
        return None

    @property
    def current_id(self) -> str | None:
        snapshots = self._snapshots()
        return snapshots[0] if snapshots else None

    def current(self) -> Catalogue | None:
        snapshot = self.current_id
        return self.find(snapshot) if snapshot else None

    def last_contents(self) -> Contents | None:
        """Returns how the sources were last read, even if that snapshot has since lost a file."""
        snapshot = self.current_id
        return self._contents(snapshot) if snapshot else None

    def _contents(self, snapshot: str) -> Contents | None:
        with suppress(ValidationError):
            return Contents.model_validate((self.folder / snapshot).manifest())
        return None

    def make_current(self, snapshot: str, keep: int = SNAPSHOTS_KEPT) -> None:
        """Makes a snapshot current, and removes all but the `keep` most recent."""
        kept = list(dict.fromkeys([snapshot, *self._snapshots()]))[:keep]
        self.folder.write_manifest({"snapshots": kept})
        for old in set(self.folder.folders()) - set(kept):
            self.folder.remove_folder(old)

    def _snapshots(self) -> list[str]:
        return (self.folder.manifest() or {}).get("snapshots", [])
