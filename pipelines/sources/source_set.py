"""Reads all the sources of one kind, files and tables alike, as batches of our fields."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from model.errors import UserError
from model.keys import fingerprint
from pipelines.connections.urls import SQLITE
from pipelines.sources.columns import moderation
from pipelines.sources.columns.mapper import Mapper
from pipelines.sources.columns.mapping import REVIEWS, Kind, Mapping
from pipelines.sources.columns.nested_columns import with_nested_columns
from pipelines.sources.context import ContextReading
from pipelines.sources.digests import Digests
from pipelines.sources.discovery import InDatabase, Place
from pipelines.sources.fields import Batch, FieldReader, Lookup, compared
from pipelines.sources.formats.endings import note_ending
from pipelines.sources.formats.readers import read_rows
from pipelines.sources.location import Location, rewritten
from pipelines.sources.names.usual_names import all_names, bare
from pipelines.sources.rows import Source, prefetch
from pipelines.sources.settings import SourceSettings

if TYPE_CHECKING:
    import sqlalchemy as sa

    from pipelines.sources.databases.database_copy import Copy

# What would follow if a source lost the column of one of these fields.
GUARDED_FIELDS = {"review_id": "every review's id would change", "rating": "every review would lose its stars"}


def _knows_none(keys: pa.Array) -> np.ndarray:
    return np.full(len(keys), -1)


class SourceSet:
    """Keeps how it read each source. `earlier` are the mappings of the last reading."""

    def __init__(
        self,
        kind: Kind,
        places: Sequence[Place],
        settings: SourceSettings,
        earlier: Sequence[Mapping] = (),
        context: ContextReading | None = None,
        kept: tuple[str, ...] = (),
    ) -> None:
        self.kind = kind
        self.places = places
        self.settings = settings
        self.earlier = {mapping.path: mapping for mapping in earlier}
        self.context = context or ContextReading()
        self.kept = kept
        is_reviews = kind is REVIEWS
        self.given = settings.map if is_reviews else settings.products_map
        self.saved = settings.recognised if is_reviews else settings.products_recognised
        self.where = settings.where if is_reviews else None
        self.table = settings.table if is_reviews else settings.products_table
        self.changed_at = settings.changed_at if is_reviews else None
        self.copies: dict[Place, Copy] = {}
        self.hashed = Digests()
        self.mappings: list[Mapping] = []
        self.warnings: list[str] = []

    @property
    def names(self) -> list[str]:
        return [str(place) for place in self.places]

    def copy_tables(
        self, connect: Callable[[str], "sa.Connection"], base: Path, folder: Path, force: bool = False
    ) -> None:
        """Copies our fields of the sources in databases into `folder`, or brings the copies there up to date."""
        for place in self.places:
            if isinstance(place, InDatabase):
                from pipelines.sources.databases.database_copy import VERSION, copied
                from pipelines.sources.databases.database_table import DatabaseTable

                table = DatabaseTable(connect(place.url), place.address, self.kind.name, self.table)
                photos_from = Path(place.url.removeprefix(SQLITE)).parent if place.url.startswith(SQLITE) else base
                reader = self._reader(place, str(photos_from))
                reader.mapping.notes.append(
                    f"the rows are those of the {'query' if table.query is not None else f'table {table.name}'}"
                )
                reader.mapping.is_database = True
                reader.is_copy_kept = bool(self.changed_at)
                how = (self.kind.name, self.table, self.given, self.where, self.changed_at)
                context = self.context.key_id, self.context.facts
                path = folder / f"{fingerprint(VERSION, place.address, str(photos_from), how, context)}.parquet"
                self.copies[place] = copied(table, reader, path, self.changed_at, force)

    def digests(self, remembered: Digests) -> list[str]:
        """`read` then gives the rows that were hashed here, or fails."""
        self.hashed = remembered
        return [
            self.copies[place].card.digest if isinstance(place, InDatabase) else remembered.of(self._source(place))
            for place in self.places
        ]

    def size_of(self, number: int) -> int:
        """Returns how many bytes a source has."""
        place = self.places[number]
        return self.copies[place].path.stat().st_size if isinstance(place, InDatabase) else place.size

    def read(
        self, unchanged: dict[int, Mapping] | None = None, lookup: Lookup = _knows_none
    ) -> Iterator[tuple[int, Batch]]:
        """Yields batches of our fields as text, each with the number of its source. The texts are not masked yet.

        The `unchanged` sources are not read, and keep their mapping.
        """
        self.mappings = []
        self.warnings = []
        for number, place in enumerate(self.places):
            if unchanged and number in unchanged:
                self.mappings.append(unchanged[number].model_copy(deep=True))
            elif isinstance(place, InDatabase):
                yield from ((number, compared(rows, lookup)) for rows in prefetch(self.copies[place].batches()))
                self.mappings.append(self.copies[place].card.mapping.model_copy(deep=True))
            else:
                with self._unchanged(place):
                    yield from ((number, batch) for batch in self._read_file(place, lookup))
        self._report_what_is_lacking()
        if self.kind is REVIEWS:
            moderation.refuse_withheld_files(self.mappings)

    @contextmanager
    def _unchanged(self, location: Location) -> Iterator[None]:
        """A file that is being rewritten may also fail to parse, which is then no fault of its content."""

        def require_unchanged() -> None:
            if self.hashed.has_changed(self._source(location)):
                raise rewritten(location)

        try:
            yield
        except UserError:
            require_unchanged()
            raise
        require_unchanged()

    def _read_file(self, location: Location, lookup: Lookup) -> Iterator[Batch]:
        reader = self._reader(location, location.folder)
        reader.mapping.origin = location.origin
        batches = read_rows(self._source(location))
        last_problem = None
        for rows in prefetch(with_nested_columns(batches)):
            last_problem = rows.problems[-1] if rows.problems else last_problem
            yield reader.changes(rows, lookup)
        note_ending(reader.mapping, location, last_problem, self.earlier.get(str(location)))
        if self.settings.encoding != "utf-8":
            reader.mapping.notes.append(f"text is decoded from {self.settings.encoding}")
        reader.finish()
        self.mappings.append(reader.mapping)

    def _report_what_is_lacking(self) -> None:
        for mapping in self.mappings:
            for field, message in mapping.lacking.items():
                is_demanded = field in self.given or field not in self.saved
                if is_demanded and all(field in other.lacking for other in self.mappings):
                    raise UserError(message)
                before = mapping.predecessor(list(self.earlier.values()), self.saved)
                is_lost = before and field in before.columns and field not in before.lacking
                if is_lost and field in GUARDED_FIELDS and not (mapping.has_keys and field == "rating"):
                    raise UserError(
                        f"{mapping.path} no longer has the column {(self.saved | self.given)[field]!r}, so "
                        f"{GUARDED_FIELDS[field]}. Name its successor with --map {field}=COLUMN, or --map {field}=NULL."
                    )
                if field not in moderation.FIELDS and (column := (self.saved | self.given).get(field)):
                    self.warnings.append(f"{mapping.path} has no column {column!r} for {field}")
        # Many files of one layout would each give the same hint.
        hints = {hint: mapping.path for mapping in reversed(self.mappings) for hint in mapping.hints}
        self.warnings += [f"In {path}, {hint}" for hint, path in hints.items()]

    def _reader(self, place: Place, folder: str) -> FieldReader:
        mapper = Mapper(str(place), self.kind, self.given, self.saved, self.earlier.get(str(place)))
        return FieldReader(
            mapper, folder, self.where, [*self.earlier.values(), *self.mappings], self.context, self.kept
        )

    def _source(self, location: Location) -> Source:
        known = all_names(self.kind.names) | set(map(bare, self.given.values()))
        return Source(location, self.kind.name, self.settings.encoding, self.table, known)
