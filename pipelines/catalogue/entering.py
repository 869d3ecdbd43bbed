"""The second step of ingest: masks the new rows, writes the changed sources' ledgers, and compares them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from pipelines.catalogue.bucketed import Bucketed, read_all, sizes_of
from pipelines.catalogue.catalogue import product_numbers
from pipelines.catalogue.contents import Ledger, Ledgers
from pipelines.catalogue.ledgers import LEDGER, PRODUCT_LEDGER, joined, only, rows_in, with_file
from pipelines.catalogue.reading import Dealt, Read
from pipelines.catalogue.staging import Database, Staging
from pipelines.engine.engine import Engine
from pipelines.sources.values.photo_lists import URL
from pipelines.workspace.queries import sql

NEW_ROWS_PER_SECOND = 20_000
KNOWN_ROWS_PER_SECOND = 900_000
MASKED_AT_ONCE = 30_000
COMPARED = only("ledger_bucket", "product_id", "key", "problem", "review_id", "text_hash", "identity", "own_split")


class Entered(BaseModel):
    """What one work item wrote."""

    ledgers: dict[int, Bucketed]  # by the number of the source
    contents: Bucketed  # of the new rows
    compared: Bucketed  # the rows of sql/ingest/compare.sql
    changes: Bucketed  # and those of sql/ingest/changes.sql


def enter_rows(engine: Engine, staging: Staging, read: Read) -> tuple[Ledgers, list[Entered]]:
    """Returns the whole ledgers too."""
    before = staging.earlier.ledgers
    work = _Entering(staging, read, staging.earlier.replaced_by(read.ledgers.reviews))
    new = sizes_of(file for dealt in read.dealt.values() for file in dealt.new)
    known = sizes_of(file for dealt in read.dealt.values() for file in dealt.known)
    compared = [*work.replaced, *([*before.products, *read.ledgers.products] if work.has_other_products else [])]
    others: Counter[int] = known + sizes_of(file for ledger in compared for file in ledger.files)
    seconds = {one: new[one] / NEW_ROWS_PER_SECOND + others[one] / KNOWN_ROWS_PER_SECOND for one in new + others}
    entered = staging.by_bucket(engine, work, Entered, new + known, "rows of those", seconds, is_local=True)
    ledgers = read.ledgers.model_copy(deep=True)
    for item in entered:
        for number, file in item.ledgers.items():
            ledgers.reviews[number].files.append(file)
    return ledgers, entered


@dataclass(frozen=True)
class _Entering:
    staging: Staging
    read: Read
    replaced: list[Ledger]

    @property
    def has_other_products(self) -> bool:
        return self.read.ledgers.products != self.staging.earlier.ledgers.products

    def __call__(self, buckets: list[int]) -> Entered:
        staging = self.staging
        with staging.database() as database:
            self._parse(database, buckets)
            contents = database.sql(sql("ingest/contents")).to_arrow_table()
            written = Bucketed.write(staging.job_folder, "contents", contents)
            new = database.sql(sql("ingest/ledger_rows"), params={"url": URL}).to_arrow_table()
            files, fresh = {}, []
            for number, dealt in self.read.dealt.items():
                own = new.filter(pc.equal(new["file"], number)).select(LEDGER.names).cast(LEDGER)
                if len(rows := _by_product(pa.concat_tables([*self._known_rows(dealt, buckets), own]))):
                    files[number] = Bucketed.write(staging.shared, "ledgers", rows)
                    fresh.append(with_file(rows.select(COMPARED.names), number))
            compared, changes = self._compared(database, buckets, joined(fresh, COMPARED))
        return Entered(ledgers=files, contents=written, compared=compared, changes=changes)

    def _parse(self, database: Database, buckets: list[int]) -> None:
        """Fills `review_rows` with the new rows."""
        unmasked = self.staging.unmasked
        database.execute(sql("ingest/values")).execute(sql("ingest/staging"))
        for number, dealt in self.read.dealt.items():
            if any(file.holds(buckets) for file in dealt.new):
                rows = read_all(unmasked, dealt.new, buckets)
                for start in range(0, len(rows), MASKED_AT_ONCE):
                    _add_reviews(database, number, rows[start : start + MASKED_AT_ONCE])
        day_first, scales = zip(*(ledger.conventions or () for ledger in self.read.ledgers.reviews), strict=True)
        conventions = pa.table({"file": range(len(scales)), "day_first": day_first, "rating_scale": scales})
        database.register("conventions", conventions)
        database.register("meanings", read_all(unmasked, self.read.meanings, buckets))
        if database.table("read_rows").filter("zoned_cell IS NOT NULL").limit(1).fetchall():
            database.execute(sql("ingest/corrected_times")).execute(sql("ingest/correct_times"))
        database.execute(sql("ingest/parse"))

    def _known_rows(self, dealt: Dealt, buckets: list[int]) -> list[pa.Table]:
        """Returns them as their ledgers have them, under their new numbers."""
        if not any(file.holds(buckets) for file in dealt.known):
            return []
        known = read_all(self.staging.unmasked, dealt.known, buckets)
        tables = []
        for number in pc.unique(known["ledger_file"]).to_pylist():
            own = known.filter(pc.equal(known["ledger_file"], number)).sort_by("place")
            places, order = np.unique(own["place"].to_numpy(), return_inverse=True)
            rows = self.staging.shared.read(self.read.looked_up[number].name, LEDGER.names, places)
            tables.append((rows if len(rows) == len(own) else rows.take(order)).set_column(0, "row_number", own[1]))
        return tables

    def _compared(self, database: Database, buckets: list[int], fresh: pa.Table) -> tuple[Bucketed, Bucketed]:
        staging = self.staging
        before, now = staging.earlier.ledgers.reviews, self.read.ledgers.reviews
        kept = {ledger.id for ledger in before} & {ledger.id for ledger in now}
        former_turns = _turns(before, kept)[[ledger.id not in kept for ledger in before]]
        former = rows_in(staging.shared, self.replaced, buckets, COMPARED)
        for name, rows, turns in (("former_rows", former, former_turns), ("fresh_rows", fresh, _turns(now, kept))):
            database.register(name, rows.append_column("turn", [turns[rows["file"].to_numpy()]]))
        database.execute(sql("ingest/compare"))
        if self.has_other_products:
            products = rows_in(staging.shared, self.read.ledgers.products, buckets, PRODUCT_LEDGER)
            database.register("product_rows", products).register("earlier_index", staging.earlier.index)
            database.execute(sql("ingest/describe")).execute(sql("ingest/compare_described"), {"buckets": buckets})
        changes = database.sql(sql("ingest/changes"), params={"is_first": staging.earlier.catalogue is None})
        return (
            Bucketed.write(staging.job_folder, "compared", database.table("compared").to_arrow_table()),
            Bucketed.write(staging.job_folder, "changes", changes.to_arrow_table()),
        )


def _add_reviews(database: Database, file: int, rows: pa.Table) -> None:
    # Its patterns are slow to compile, and a night without new rows needs none.
    from pipelines.sources.values.review_texts import with_review_texts

    is_masked = "shown_text" in rows.column_names  # as in the copy of a table that is kept
    database.register("batch", rows if is_masked else with_review_texts(rows))
    database.execute(sql("ingest/add_reviews"), {"file": file})
    if "own_0" in rows.column_names:
        database.execute(sql("ingest/add_own_cells"), {"file": file})


def _turns(ledgers: list[Ledger], kept: set[tuple[str, ...]]) -> np.ndarray:
    """Numbers the changed sources by where they stand between the kept ones, whatever their names.

    The later source wins, so a row has changed if its turn has.
    """
    kept_before = np.cumsum([ledger.id in kept for ledger in ledgers], dtype=np.int64)
    return kept_before << 32 | np.arange(len(ledgers)) - np.searchsorted(kept_before, kept_before)


def _by_product(rows: pa.Table) -> pa.Table:
    """With a product's rows together, a few products cost a few row groups."""
    return rows.take(np.lexsort((product_numbers(rows), rows["ledger_bucket"].to_numpy())))
