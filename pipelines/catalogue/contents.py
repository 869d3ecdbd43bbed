"""A catalogue's manifest: its parts, and how the sources were read."""

from typing import Any

from pydantic import BaseModel

from pipelines.catalogue.bucketed import Bucketed
from pipelines.shards.folder import Part, ShardFolder
from pipelines.sources.columns.mapping import Mapping, described

# Raise it with every change in how rows are read or stored. The next run then reads all the sources again.
VERSION = 8


class Ledger(BaseModel):
    """One source as it was last read. Its files have a row for each of the source's, so that it need not be read."""

    digest: str
    files: list[Bucketed] = []
    saved: dict[str, str]  # the recognised columns that the settings held at the time
    mapping: Mapping  # without the notes on its conventions
    evidence: dict[str, Any] = {}  # a row of sql/ingest/evidence.sql
    conventions: tuple[bool, int] | None = None  # whether the day comes first, and the scale of the ratings
    has_worded_dates: bool = False

    @property
    def rows(self) -> int:
        return sum(file.rows for file in self.files)

    @property
    def id(self) -> tuple[str, ...]:
        return self.mapping.path, self.digest, *(file.name for file in self.files)

    def holds_for(self, digest: str, saved: dict[str, str]) -> bool:
        """Tells whether reading the source now would give the same rows."""
        is_mapped_alike = saved == self.saved or self.saved.items() <= saved.items() <= self.mapping.recognised.items()
        return digest == self.digest and is_mapped_alike


class Ledgers(BaseModel):
    """Those of all the sources, in the sources' order."""

    reviews: list[Ledger] = []
    products: list[Ledger] = []

    @property
    def names(self) -> list[str]:
        """Of the review sources."""
        return [ledger.mapping.path for ledger in self.reviews]


class SourcesAsRead(BaseModel):
    """What the next ingest must know of the last one, even if it cannot take over its rows."""

    version: int | None = None
    review_files: list[Mapping]
    product_files: list[Mapping]
    derived_ids: int = 0

    @property
    def id_warnings(self) -> list[str]:
        if not self.derived_ids:
            return []
        return [
            f"{self.derived_ids:,} reviews have no id of their own, or share one, so their review_id is derived and "
            "will not join the shop's tables. If a column holds their ids, name it with --map review_id=COLUMN"
        ]


class Contents(SourcesAsRead):
    reading: str  # a hash of the settings by which it was read
    reviewer_key: str | None  # the id of the key of its reviewers' hashes, if it has any
    own_columns: list[str]  # those in own_cells, without case
    buckets: int
    reviews: list[Part]
    products: list[Part]
    rows_read: int
    rejects: dict[str, int]  # by the reason's first words
    local_review_photos: int
    review_photo_urls: int
    photo_urls: int
    warnings: list[str]
    review_files_id: str  # a hash of their content
    bytes: dict[str, int] = {}  # of each file
    # These have names of their own, so that a snapshot which is written again changes with its manifest alone.
    index_file: str
    remarks_file: str
    ledgers: Ledgers | None = None  # Without them, the next change has all the sources read.

    @property
    def shared_files(self) -> list[str]:
        """The files that it has in the folder that snapshots share."""
        ledgers = [*self.ledgers.reviews, *self.ledgers.products] if self.ledgers else []
        parts = [part.name for part in (*self.reviews, *self.products)]
        return [*parts, *(file.name for ledger in ledgers for file in ledger.files)]

    def save(self, snapshot: ShardFolder, shared: ShardFolder) -> None:
        """Notes the sizes of the files, and writes the snapshot's manifest."""
        sizes = shared.sizes()
        self.bytes = snapshot.sizes() | {name: sizes.get(name, 0) for name in self.shared_files}
        snapshot.write_manifest(self.model_dump())

    def fits_key(self, key_id: str) -> bool:
        return self.reviewer_key in (None, key_id)

    @property
    def holds_columns_back(self) -> bool:
        return any(mapping.holds_columns_back for mapping in self.review_files)

    @property
    def counts(self) -> dict[str, int]:
        products = sum(part.rows for part in self.products)
        return {"rows_read": self.rows_read, "rows_rejected": sum(self.rejects.values()), "products": products}

    @property
    def notes(self) -> list[str]:
        kinds = "; ".join(f"{reason}: {rows:,}" for reason, rows in self.rejects.items())
        rejected = [f"Rows for the table rejects: {kinds}."] if kinds else []
        return [*described(self.review_files), *described(self.product_files), *rejected]
