"""The first step of ingest: reads the changed sources from front to back, and deals their rows into buckets."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from model.progress import Progress
from pipelines.catalogue.bucketed import Bucketed
from pipelines.catalogue.contents import Ledger, Ledgers
from pipelines.catalogue.known_rows import KnownRows
from pipelines.catalogue.last_ingest import MustReadError
from pipelines.catalogue.ledgers import PRODUCT_LEDGER, with_ledger_buckets
from pipelines.catalogue.sources import OpenSources
from pipelines.catalogue.staging import Database, Staging
from pipelines.engine.engine import Engine
from pipelines.sources.columns.expressions import is_unsteady
from pipelines.sources.columns.mapping import Mapping
from pipelines.sources.conventions import settle
from pipelines.sources.fields import Batch
from pipelines.sources.rows import prefetch
from pipelines.sources.source_set import SourceSet
from pipelines.sources.values.month_names import dates_in_words
from pipelines.workspace.queries import sql

BYTES_OF_A_ROW = 300
ROWS_PER_SECOND = 100_000
# The reader holds so many new rows at a time. In that and in time, a known row counts as this share of one.
ROWS_IN_A_FILE = 100_000
KNOWN_ROW = 0.2
# Looking a row up takes a fiftieth of cleaning it, but few of a new file's rows stand in the unchanged ones.
MOST_LOOKED_UP_FOR_A_ROW = 10
TEXTS = "title", "text", "reply"


class Dealt(BaseModel):
    """The rows of a changed source, among the unmasked ones."""

    new: list[Bucketed] = []
    known: list[Bucketed] = []  # as `KnownRows.rows_at` gives them


class Read(BaseModel):
    ledgers: Ledgers = Ledgers()  # Those of the changed review sources have no files yet.
    dealt: dict[int, Dealt] = {}  # by the source's number
    looked_up: list[Bucketed] = []  # the files of the ledgers in which the known rows lie
    meanings: list[Bucketed] = []  # the rows of sql/ingest/meanings.sql, among the unmasked ones
    review_files: list[Mapping] = []
    product_files: list[Mapping] = []
    warnings: list[str] = []
    must_read_all: bool = False


def read_sources(engine: Engine, staging: Staging, sources: OpenSources, digests: Sequence[list[str]]) -> Read:
    """`digests` are those of the review sources, and those of the products'."""
    earlier = staging.earlier
    incomplete = {row.source for row in earlier.forgotten}
    complete = [ledger for ledger in earlier.ledgers.reviews if ledger.mapping.path not in incomplete]
    reviews = _Sources.of(sources.reviews, digests[0], complete)
    products = _Sources.of(sources.products, digests[1], earlier.ledgers.products)
    rows = (reviews.changed_bytes + products.changed_bytes) / BYTES_OF_A_ROW
    looked_up, replaced = earlier.ledgers.reviews, earlier.replaced_by(list(reviews.unchanged.values()))
    if sum(ledger.rows for ledger in looked_up) > MOST_LOOKED_UP_FOR_A_ROW * rows:
        looked_up = replaced
    count = len(reviews.changed) + len(products.changed)
    work = _Reading(staging, reviews, products, looked_up)
    rows -= (1 - KNOWN_ROW) * min(rows, sum(ledger.rows for ledger in replaced))
    read = staging.once(engine, work, Read, count, "changed sources", rows / ROWS_PER_SECOND, is_local=True)
    if read.must_read_all:
        raise MustReadError(None)
    return read


@dataclass(frozen=True)
class _Sources:
    """All of one kind."""

    columns: SourceSet
    digests: list[str]
    unchanged: dict[int, Ledger]

    @classmethod
    def of(cls, columns: SourceSet, digests: list[str], ledgers: list[Ledger]) -> "_Sources":
        is_steady = not any(map(is_unsteady, [columns.where or "", *columns.given.values()]))
        by_source = {ledger.mapping.path: ledger for ledger in ledgers if is_steady}
        unchanged = {
            number: by_source[name]
            for number, (name, digest) in enumerate(zip(columns.names, digests, strict=True))
            if name in by_source and by_source[name].holds_for(digest, columns.saved)
        }
        return cls(columns, digests, unchanged)

    @property
    def changed(self) -> list[int]:
        return [number for number in range(len(self.digests)) if number not in self.unchanged]

    @property
    def changed_bytes(self) -> int:
        return sum(map(self.columns.size_of, self.changed))

    def batches(self, known: KnownRows) -> Iterator[tuple[int, Batch]]:
        """Yields large batches, each with the number of its source. A statement costs much the same for a few rows."""
        mappings = {number: ledger.mapping for number, ledger in self.unchanged.items()}
        progress = Progress("ingest", "rows")
        rows = 0
        for number, own in groupby(prefetch(self.columns.read(mappings, known.places_of)), key=itemgetter(0)):
            waiting: list[Batch] = []
            for _, batch in own:
                if sum(len(one.new) + KNOWN_ROW * len(one.known_places) for one in waiting) >= ROWS_IN_A_FILE:
                    yield number, _joined(waiting)
                    waiting = []
                waiting.append(batch)
                rows += len(batch.new) + len(batch.known_places)
                progress.reach(rows)
            yield number, _joined(waiting)

    def ledgers(self) -> list[Ledger]:
        """Call it when they have been read."""
        saved = self.columns.saved
        return [
            self.unchanged.get(number) or Ledger(digest=digest, saved=saved, mapping=mapping.model_copy(deep=True))
            for number, (digest, mapping) in enumerate(zip(self.digests, self.columns.mappings, strict=True))
        ]


@dataclass(frozen=True)
class _Reading:
    staging: Staging
    reviews: _Sources
    products: _Sources
    looked_up: list[Ledger]

    def __call__(self) -> Read:
        with self.staging.database() as database:
            database.execute(sql("ingest/values")).execute(sql("ingest/rounded")).execute(sql("ingest/cells"))
            try:
                read = self._reviews(database)
            except MustReadError:
                return Read(must_read_all=True)
            read.ledgers.products = self._products(database)
        reviews, products = self.reviews.columns, self.products.columns
        read.review_files, read.product_files = reviews.mappings, products.mappings
        read.warnings = [*reviews.warnings, *products.warnings]
        return read

    def _reviews(self, database: Database) -> Read:
        staging, sources = self.staging, self.reviews
        known = KnownRows(staging.shared, self.looked_up, staging.earlier.forgotten)
        dealt = {number: Dealt() for number in sources.changed}
        used = defaultdict(set, {number: {ledger.conventions} for number, ledger in sources.unchanged.items()})
        for number, batch in sources.batches(known):
            if len(batch.new):
                rows = with_ledger_buckets(_looked_over(database, batch.new), staging.buckets)
                _note_cells(database, number, rows)
                dealt[number].new.append(Bucketed.write(staging.unmasked, "new", rows))
            if len(batch.known_places):
                rows = known.rows_at(batch.known_places, batch.known_numbers)
                _note_cells(database, number, rows)
                used[number] |= known.conventions_of(rows)
                places = rows.select(["ledger_bucket", "row_number", "ledger_file", "place"])
                dealt[number].known.append(Bucketed.write(staging.unmasked, "known", places))

        ledgers = sources.ledgers()
        self._read_month_names(database, ledgers)
        if database.table("cells").filter("time_cell IS NOT NULL").limit(1).fetchall():
            database.execute(sql("ingest/parse_times"))
        database.execute(sql("ingest/parse_cells"))
        meanings = Bucketed.write(staging.unmasked, "meanings", database.sql(sql("ingest/meanings")).to_arrow_table())
        for row in database.sql(sql("ingest/evidence"), params={"files": sources.changed}).to_arrow_table().to_pylist():
            ledgers[row.pop("file")].evidence = row
        conventions = settle([ledger.evidence for ledger in ledgers], sources.columns)
        for number, (ledger, own) in enumerate(zip(ledgers, conventions, strict=True)):
            if used[number] - {own}:
                raise MustReadError(None)
            ledger.conventions = own
        return Read(ledgers=Ledgers(reviews=ledgers), dealt=dealt, looked_up=known.files, meanings=[meanings])

    def _read_month_names(self, database: Database, ledgers: list[Ledger]) -> None:
        """The dates of all the sources together tell their language, so a new one can change how known ones read."""
        staging = self.staging

        def worded_in(some: Iterable[Ledger]) -> set[str]:
            files = [file for ledger in some if ledger.has_worded_dates for file in ledger.files]
            tables = (file.read(staging.shared, None, ["time_cell"]) for file in files)
            return {cell for table in tables for cell in _worded(database, table["time_cell"])}

        cells = worded_in(self.reviews.unchanged.values())
        written = database.table("cells").filter("time_cell IS NOT NULL").to_arrow_table()
        for number in self.reviews.changed:
            own = _worded(database, written["time_cell"].filter(pc.equal(written["file"], number)))
            ledgers[number].has_worded_dates = bool(own)
            cells |= own
        known = worded_in(staging.earlier.ledgers.reviews)
        dates, known_dates = dates_in_words(cells), dates_in_words(known)
        if any(dates.get(cell) != known_dates.get(cell) for cell in cells & known):
            raise MustReadError(None)
        schema = pa.schema({"cell": "string", "moment": "timestamp[us]"})
        database.register("worded_dates", pa.table([list(dates), list(dates.values())], schema))

    def _products(self, database: Database) -> list[Ledger]:
        staging, files = self.staging, defaultdict(list)
        for number, batch in self.products.batches(KnownRows(staging.shared, [], [])):
            rows = database.register("batch", batch.new).sql(sql("ingest/product_rows")).to_arrow_table()
            rows = with_ledger_buckets(rows, staging.buckets).cast(PRODUCT_LEDGER)
            files[number].append(Bucketed.write(staging.shared, "ledgers", rows))
        ledgers = self.products.ledgers()
        for number, own in files.items():
            ledgers[number].files = own
        return ledgers


def _joined(batches: list[Batch]) -> Batch:
    tables, numbers, places = zip(*batches, strict=True)
    filled = [table for table in tables if len(table)] or tables[:1]
    return Batch(pa.concat_tables(filled), np.concatenate(numbers), np.concatenate(places))


def _looked_over(database: Database, rows: pa.Table) -> pa.Table:
    """Adds the columns of sql/ingest/look_over.sql. The rows with a problem share a bucket, so their texts go."""
    database.register("batch", rows.select(["problem", "product_id", "posted_at", "rating"]).combine_chunks())
    found = database.sql(sql("ingest/look_over")).to_arrow_table()
    columns = {name: table[name] for table in (rows.drop_columns("rating"), found) for name in table.column_names}
    if found["problem"].null_count < len(found):
        columns |= {name: pc.if_else(found["problem"].is_null(), rows[name], None) for name in TEXTS}
    return pa.table(columns)


def _note_cells(database: Database, file: int, rows: pa.Table) -> None:
    database.register("batch", rows.select(["row_number", "ledger_bucket", "problem", "time_cell", "rating_cell"]))
    database.execute(sql("ingest/add_cells"), {"file": file})


def _worded(database: Database, cells: pa.ChunkedArray) -> set[str]:
    if cells.null_count == len(cells):
        return set()
    database.register("time_cells", pa.table({"time_cell": pc.unique(cells)}))
    return {cell for (cell,) in database.execute(sql("ingest/worded_dates")).fetchall()}
