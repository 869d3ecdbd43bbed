"""The third step of ingest, and the only one that looks across buckets: finds the rows that products share.

It streams a few narrow columns of all ledgers, and keeps the rows that bear on a touched product.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from model.hash_index import HashIndex
from model.labels import split_of
from pipelines.catalogue.bucketed import Bucketed, read_all, sizes_of
from pipelines.catalogue.catalogue import bucket_of
from pipelines.catalogue.contents import Ledgers
from pipelines.catalogue.entering import Entered
from pipelines.catalogue.ledgers import NO_PRODUCT, each_file, only, rows_of_products
from pipelines.catalogue.lost_tails import lost_tails
from pipelines.catalogue.staging import Database, Staging
from pipelines.engine.engine import Engine
from pipelines.sources.columns.mapping import LostTail
from pipelines.workspace.queries import sql

HASHES = ["text_hash", "identity"]
# The columns of `mates` in sql/ingest/mates.sql.
MATE = only(
    *("row_number", "ledger_bucket", "product_id", "review_id", *HASHES),
    *("posted_at", "is_derived", "has_details", "unfit"),
)
SCANNED_PER_SECOND = 3_000_000
NEW_ROWS_PER_SECOND = 200_000
WITHDRAWALS = "withdrawals"


class Links(BaseModel):
    touched: Bucketed  # the products that are judged again
    rows: dict[int, int]  # how many those have in each bucket of the ledgers
    training_texts: Bucketed  # of theirs, that a train product has too
    foreign_rows: Bucketed  # of their reviews, under other products
    lost_tails: dict[int, LostTail]  # by the number of the source


def find_links(engine: Engine, staging: Staging, ledgers: Ledgers, entered: list[Entered]) -> Links:
    rows = sum(ledger.rows for ledger in ledgers.reviews)
    new = sizes_of(item.contents for item in entered).total()
    seconds = rows / SCANNED_PER_SECOND + new / NEW_ROWS_PER_SECOND
    return staging.once(engine, _Linking(staging, ledgers, entered), Links, rows, "rows in the ledgers", seconds)


@dataclass(frozen=True)
class _Linking:
    staging: Staging
    ledgers: Ledgers
    entered: list[Entered]

    def __call__(self) -> Links:
        staging, folder = self.staging, self.staging.job_folder
        rows = np.zeros(staging.buckets, int)
        with staging.database() as database:
            changes = read_all(folder, [item.changes for item in self.entered], None)
            self._touch(database, changes)
            first = database.table("touched").to_arrow_table()
            own = self._hashes_of(first, rows)
            self._add_mates(database, own, changes)
            if staging.earlier.catalogue:
                database.register("own_hashes", own)
                more = database.sql(sql("ingest/sharing")).to_arrow_table()
                database.from_arrow(more).insert_into("touched")
                self._add_mates(database, self._hashes_of(more, rows), changes[:0])

            sharing = database.sql(sql("ingest/shared_rows")).to_arrow_table()
            splits = pa.array(map(split_of, sharing["product_id"].to_pylist()), pa.string())
            database.register("splits", sharing.append_column("split", splits))
            database.register("own_splits", self._rows_of(sharing, "product_id", "own_split"))
            touched, training_texts, foreign_rows = (
                Bucketed.write(folder, "links", database.sql(sql(f"ingest/{name}")).to_arrow_table(), "for_bucket")
                for name in ("touched", "training_texts", "foreign_rows")
            )
        folder.write(WITHDRAWALS, self._withdrawals())
        return Links(
            touched=touched,
            rows={bucket: rows[bucket] for bucket in touched.buckets},
            training_texts=training_texts,
            foreign_rows=foreign_rows,
            lost_tails=lost_tails(staging, self.ledgers),
        )

    def _touch(self, database: Database, changes: pa.Table) -> None:
        """Fills `touched` with the products whose own rows may be judged otherwise."""
        staging = self.staging
        compared = read_all(staging.job_folder, [item.compared for item in self.entered], None)
        database.register("compared", compared).register("changes", changes)
        database.register("earlier_remarks", staging.earlier.remarks)
        database.execute(sql("ingest/mates"))
        if set(staging.earlier.ledgers.names) - set(self.ledgers.names):
            remarked = database.sql(sql("ingest/remarked")).to_arrow_table()["product_id"]
            buckets = pa.array([bucket_of(one, staging.buckets) for one in remarked.to_pylist()], pa.int32())
            database.from_arrow(pa.table({"bucket": buckets, "product_id": remarked})).insert_into("touched")

    def _hashes_of(self, products: pa.Table, rows: np.ndarray) -> pa.Table:
        """Returns those of the products' rows, and adds to the count of `rows` in each bucket."""
        own = self._rows_of(products, "ledger_bucket", *HASHES)
        rows += np.bincount(own["ledger_bucket"].to_numpy(), minlength=len(rows))
        return own.select(HASHES)

    def _add_mates(self, database: Database, own: pa.Table, changes: pa.Table) -> None:
        """Adds the rows that have one of these hashes, or the id of a review that a row without a product withdraws."""
        hashes = pa.concat_tables([own, changes.select(HASHES)])
        sets = {name: HashIndex(found.to_numpy()) for name in HASHES if len(found := hashes[name].drop_null())}
        withdrawn = changes["review_id"].drop_null()
        tested = [*sets, "review_id"] if len(withdrawn) else list(sets)

        def is_mate(rows: pa.Table) -> np.ndarray:
            found = [one.holds(rows[name].fill_null(0).to_numpy()) for name, one in sets.items()]
            if len(withdrawn):
                found.append(pc.is_in(rows["review_id"], withdrawn).to_numpy())
            return np.any(found, axis=0)

        def mates_in(file: Bucketed) -> pa.Table:
            return file.read_where(self.staging.shared, None, tested, is_mate, MATE.names)

        for mates in each_file(self.ledgers.reviews, None, mates_in) if tested else ():
            database.from_arrow(mates).insert_into("mates")

    def _withdrawals(self) -> pa.Table:
        """Returns the rows without a product."""
        bucket = bucket_of(NO_PRODUCT, self.staging.buckets)
        return self._rows_of(pa.table({"product_id": [NO_PRODUCT], "ledger_bucket": [bucket]}), "review_id").drop_null()

    def _rows_of(self, products: pa.Table, *columns: str) -> pa.Table:
        return rows_of_products(self.staging.shared, self.ledgers.reviews, products, only(*columns))
