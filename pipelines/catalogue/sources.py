"""Opens the sources, and copies those that lie in databases."""

import re
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from model.keys import fingerprint
from pipelines.catalogue.contents import VERSION, SourcesAsRead
from pipelines.sources.columns import mapping
from pipelines.sources.context import ContextReading
from pipelines.sources.discovery import find_sources
from pipelines.sources.settings import SourceSettings
from pipelines.sources.source_set import SourceSet

if TYPE_CHECKING:
    import sqlalchemy as sa

# The recognised columns are a result of reading the files, and the others do not change what is read.
NOT_IN_THE_READING = {"reviews", "products", "recognised", "products_recognised", "synthetic", "password_block"}


@dataclass(frozen=True)
class OpenSources:
    settings: SourceSettings
    reviews: SourceSet
    products: SourceSet
    warnings: list[str]

    @property
    def reading(self) -> str:
        """A hash of how the sources are read."""
        return fingerprint(VERSION, self.settings.model_dump(exclude=NOT_IN_THE_READING), self.reviews.context.facts)

    def without_products(self) -> "OpenSources":
        return replace(self, products=SourceSet(mapping.PRODUCTS, [], self.settings))


def open_sources(
    settings: SourceSettings,
    earlier: SourcesAsRead | None,
    base: Path,
    scratch: Path,
    context: ContextReading | None = None,
    kept: tuple[str, ...] = (),
) -> OpenSources:
    files = find_sources(settings, base, scratch)
    reviews = SourceSet(
        mapping.REVIEWS, files.reviews, settings, earlier.review_files if earlier else (), context, kept
    )
    return OpenSources(settings, reviews, SourceSet(mapping.PRODUCTS, files.products, settings), files.warnings)


def copy_tables(folders: dict[SourceSet, Path], base: Path, password: str | None, force: bool = False) -> None:
    """Copies the sources that lie in databases. Reviews and products of one database come from one snapshot."""
    with ExitStack() as transactions:

        @cache
        def connection_to(url: str) -> "sa.Connection":
            from pipelines.connections.databases import Database

            return transactions.enter_context(Database(url, "sources", password).transaction(read_only=True))

        for columns, folder in folders.items():
            columns.copy_tables(connection_to, base, folder, force)


def remove_other_copies(folder: Path, columns: SourceSet) -> None:
    """Removes the copies of tables that are no longer read, and drafts that a kill left. Other files stay."""
    in_use = {copy.path for copy in columns.copies.values()}
    for file in folder.glob("*.parquet*"):
        if re.fullmatch(r"\.?[0-9a-f]{16}\.parquet(\.[0-9a-f]{32})?", file.name) and file not in in_use:
            file.unlink()
