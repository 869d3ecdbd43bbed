"""From the files' columns to batches of our fields."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from model.errors import UserError
from pipelines.sources.cells import cleaned
from pipelines.sources.expressions import ExpressionError, evaluate
from pipelines.sources.location import Location
from pipelines.sources.mapping import REVIEWS, Kind, Mapper, Mapping
from pipelines.sources.photo_lists import photo_lists
from pipelines.sources.readers import digest_of, read_rows
from pipelines.sources.rows import Rows, Source
from pipelines.sources.settings import SourceSettings
from pipelines.sources.usual_names import all_names, bare


class Columns:
    """Reads files of one kind, and keeps how it read them."""

    def __init__(self, kind: Kind, locations: Sequence[Location], settings: SourceSettings) -> None:
        self.kind = kind
        is_reviews = kind is REVIEWS
        self.given = settings.map if is_reviews else settings.products_map
        self.saved = settings.recognised if is_reviews else settings.products_recognised
        self.where = settings.where if is_reviews else None
        table = settings.table if is_reviews else settings.products_table
        known = all_names(kind.names) | set(map(bare, self.given.values()))
        self.sources = [Source(location, kind.name, settings.encoding, table, known) for location in locations]
        self.mappings: list[Mapping] = []
        self.warnings: list[str] = []

    def digests(self) -> list[tuple[str, str]]:
        return [(str(source.location), digest_of(source)) for source in self.sources]

    def read(self) -> Iterator[tuple[int, pa.Table]]:
        """Batches of our fields as text, each with the number of its file."""
        lacking: dict[str, list[Mapper]] = {field: [] for field in self.saved | self.given}
        for number, source in enumerate(self.sources):
            mapper = Mapper(source.path, self.kind, self.given, self.saved)
            found: set[str] = set()
            for rows in read_rows(source):
                mapper.look_at(rows.columns)
                fields = {field: mapper.values(field, rows.columns) for field in self.kind.names}
                found |= {field for field, values in fields.items() if values is not None}
                yield number, self._batch(rows, fields, source.path)
            if source.encoding != "utf-8":
                mapper.mapping.notes.append(f"text is decoded from {source.encoding}")
            if self.where:
                mapper.mapping.notes.append(f"only rows where {self.where}")
            self.mappings.append(mapper.mapping)
            for field in lacking.keys() - found:
                lacking[field].append(mapper)
        for field, mappers in lacking.items():
            if field in self.given and mappers and len(mappers) == len(self.sources):
                raise mappers[0].missing(field)
            column = (self.saved | self.given)[field]
            self.warnings += [f"{mapper.mapping.path} has no column {column!r} for {field}" for mapper in mappers]

    def _batch(self, rows: Rows, fields: dict[str, pa.Array | None], path: Path) -> pa.Table:
        absent = pa.nulls(len(rows.numbers), pa.string())
        table = {field: absent if values is None else cleaned(field, values) for field, values in fields.items()}
        problems = pa.array(rows.problems, pa.string())
        if self.where:
            left_out = pc.if_else(self._wanted(rows.columns, table, path), None, "left out by --where")
            problems = pc.coalesce(problems, left_out)
        return pa.table(
            {
                **table,
                "photo_list": photo_lists(table["photos"], path.parent),
                "row_number": pa.array(rows.numbers, pa.int64()),
                "problem": problems,
                "whole_row": _whole_rows(rows),
            }
        )

    def _wanted(self, columns: pa.Table, fields: dict[str, pa.Array], path: Path) -> pa.Array:
        """--where sees the file's columns, and our fields under the names that are free."""
        names = [name.casefold() for name in columns.column_names]
        for field, values in fields.items():
            if field not in names:
                columns = columns.append_column(field, values)
        try:
            return evaluate(f"coalesce(CAST(({self.where}) AS BOOLEAN), false)", columns)
        except ExpressionError as error:
            raise UserError(
                f"--where {self.where} fails on {path} ({error}). It can use: {', '.join(columns.column_names)}. "
                "In SQL, write a column as \"Its Name\" and a text as 'its text'."
            ) from error


def _whole_rows(rows: Rows) -> pa.Array:
    """Equal exactly where two rows are equal in every source column, whatever the order of a JSON row's keys."""
    cells = [pa.repeat("", len(rows.numbers))]
    for name in sorted(rows.columns.column_names):
        values = rows.columns[name].combine_chunks()
        cells.append(pc.binary_join_element_wise(name, pc.binary_length(values).cast(pa.string()), values, ":"))
    return pc.binary_join_element_wise(*cells, "\n", null_handling="skip")
