"""What a reading takes over from the last one: its ledgers, its index and its remarks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import pyarrow as pa

from pipelines.catalogue.catalogue import Catalogue
from pipelines.catalogue.contents import Ledger, Ledgers

# The columns of sql/ingest/remarks.sql, and of the index in sql/ingest/index.sql.
REMARKS = pa.schema(
    {"source": pa.string(), "row_number": pa.int64(), **dict.fromkeys(["product_id", "kind", "detail"], pa.string())}
)
INDEX = pa.schema(
    {
        **dict.fromkeys(["bucket", "ledger_bucket", "reviews", "derived_ids", "rounded_ids"], pa.int64()),
        **dict.fromkeys(["review_photos", "review_photo_urls", "own_photo_urls"], pa.int64()),
        **dict.fromkeys(["product_id", "group_id", "rounded_id"], pa.string()),
        **dict.fromkeys(["digest", "own_digest", "described_digest"], pa.string()),
        "last_posted_at": pa.timestamp("us"),
    }
)


class Forgotten(NamedTuple):
    """A known row that counts as new."""

    source: str
    key: str  # in hexadecimal


class MustReadError(Exception):
    """Some known rows must be read from their sources after all, or with None every row."""

    def __init__(self, rows: Sequence[Forgotten] | None) -> None:
        self.rows = rows


@dataclass(frozen=True)
class Earlier:
    """Without a catalogue, nothing is known."""

    catalogue: Catalogue | None = None
    forgotten: tuple[Forgotten, ...] = ()

    def forgetting(self, rows: Sequence[Forgotten] | None) -> Self:
        return type(self)() if rows is None else type(self)(self.catalogue, (*self.forgotten, *rows))

    @property
    def ledgers(self) -> Ledgers:
        return (self.catalogue and self.catalogue.contents.ledgers) or Ledgers()

    @property
    def index(self) -> pa.Table:
        return self.catalogue.index if self.catalogue else INDEX.empty_table()

    @property
    def remarks(self) -> pa.Table:
        catalogue = self.catalogue
        return catalogue.folder.read(catalogue.contents.remarks_file) if catalogue else REMARKS.empty_table()

    @property
    def rejected_rows(self) -> int:
        return sum(self.catalogue.contents.rejects.values()) if self.catalogue else 0

    def replaced_by(self, now: Sequence[Ledger]) -> list[Ledger]:
        """Returns the ledgers of the review sources that have changed or gone."""
        kept = {ledger.id for ledger in now}
        return [ledger for ledger in self.ledgers.reviews if ledger.id not in kept]
