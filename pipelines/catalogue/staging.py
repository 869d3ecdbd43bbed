"""Opens the sources, and stages their rows in DuckDB, which does the work that spans rows, and spills."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import duckdb
import pyarrow as pa

from model.errors import UserError
from model.progress import Progress
from pipelines.catalogue.catalogue import Contents
from pipelines.sources import mapping
from pipelines.sources.columns import Columns
from pipelines.sources.conventions import settle
from pipelines.sources.discovery import find_sources
from pipelines.sources.month_names import dates_in_words
from pipelines.sources.settings import BY_NAMES, BY_WORDS, SourceSettings
from pipelines.workspace.database import MEMORY_LIMIT, connect
from pipelines.workspace.faults import writing_with_native_code
from pipelines.workspace.queries import sql

if TYPE_CHECKING:
    import sqlalchemy as sa

T = TypeVar("T")


@dataclass(frozen=True)
class OpenSources:
    settings: SourceSettings
    rules: int
    reviews: Columns
    products: Columns
    warnings: list[str]


def open_sources(
    settings: SourceSettings, earlier: Contents | None, base: Path, scratch: Path, kept: tuple[str, ...] = ()
) -> OpenSources:
    """Finds the sources. A workspace that saved no rules keeps those by which it was last read."""
    rules = settings.rules or (BY_NAMES if settings.recognised else earlier.rules if earlier else BY_WORDS)
    settings = settings.model_copy(update={"rules": rules})
    files = find_sources(settings, base, scratch)
    reviews = Columns(mapping.REVIEWS, files.reviews, settings, earlier.review_files if earlier else (), kept)
    return OpenSources(settings, rules, reviews, Columns(mapping.PRODUCTS, files.products, settings), files.warnings)


def copy_tables(folders: dict[Columns, Path], base: Path, password: str | None, force: bool = False) -> None:
    """Copies the sources that lie in databases. Reviews and products of one database come from one snapshot."""
    with ExitStack() as transactions:

        @cache
        def connection_to(url: str) -> "sa.Connection":
            from pipelines.connections.databases import Database

            return transactions.enter_context(Database(url, "sources", password).transaction(read_only=True))

        for columns, folder in folders.items():
            columns.copy_tables(connection_to, base, folder, force)


def remove_other_copies(folder: Path, columns: Columns) -> None:
    """Removes the copies of tables that are no longer read, and drafts that a kill left. Other files stay."""
    in_use = {copy.path for copy in columns.copies.values()}
    for file in folder.glob("*.parquet*"):
        if re.fullmatch(r"\.?[0-9a-f]{16}\.parquet(\.[0-9a-f]{32})?", file.name) and file not in in_use:
            file.unlink()


@contextmanager
def staging_database(scratch: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    # Checkpoints would compress rows that are read once or twice, and take half the time.
    options = {
        "temp_directory": str(scratch / "spilled"),
        "memory_limit": MEMORY_LIMIT,
        "checkpoint_threshold": "1000TB",
    }
    with writing_with_native_code(), connect(":memory:", False, **options) as staging:
        yield staging.execute(sql("ingest/values")).execute(sql("ingest/staging"))


def stage_rows(staging: duckdb.DuckDBPyConnection, columns: Columns, *inserts: str) -> None:
    progress = Progress("ingest", "rows")
    rows = 0
    for file, batch in _ahead(columns.read()):
        for insert in inserts:
            staging.register("batch", batch).execute(sql(insert), {"file": file})
        rows += len(batch)
        progress.reach(rows)


def judge_rows(staging: duckdb.DuckDBPyConnection, sources: OpenSources) -> dict[str | None, int]:
    """Parses the staged reviews and gives each its id and its verdict. Returns their counts by reason, None if kept."""
    if sources.rules == BY_WORDS:
        dates = dates_in_words(cell for (cell,) in staging.execute(sql("ingest/worded_dates")).fetchall())
        if dates:
            staging.from_arrow(pa.table({"cell": list(dates), "moment": list(dates.values())})).insert_into(
                "worded_dates"
            )
    staging.execute(sql("ingest/parse"))
    evidence = staging.sql(sql("ingest/evidence")).to_arrow_table().to_pylist()
    if evidence:
        conventions = settle(evidence, sources.reviews.mappings, sources.settings)
        staging.from_arrow(pa.Table.from_pylist(conventions)).insert_into("conventions")

    staging.execute(sql("ingest/verdicts"), {"names": sources.reviews.names})
    counts = dict(staging.execute(sql("ingest/counts")).fetchall())
    if None not in counts:
        why = ", ".join(f"{rows:,} rejected ({reason})" for reason, rows in counts.items()) or "there are no rows"
        raise UserError(
            f"No review to rank in {', '.join(sources.settings.reviews)}: {why}. Check the files, --map and --where."
        )
    while staging.execute(sql("ingest/number_occurrences")).fetchall()[0][0]:
        pass
    return counts


def _ahead(batches: Iterator[T]) -> Iterator[T]:
    """Makes the next batch in a thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = thread.submit(next, batches, None)
            yield batch
