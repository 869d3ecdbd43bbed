"""From a file's columns to our fields."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from model.errors import UserError
from pipelines.sources.markup import plain_texts
from pipelines.sources.photo_lists import photo_lists
from pipelines.sources.readers import read_rows
from pipelines.sources.rows import Rows

PROSE = ("title", "text", "description")


class Columns:
    """Reads files of one kind: reviews, or products. `prefix` is how --map names that kind."""

    def __init__(
        self, fields: tuple[str, ...], required: tuple[str, ...], mapping: dict[str, str], prefix: str = ""
    ) -> None:
        self.columns = {field: mapping.get(field, field) for field in fields}
        self.required = required
        self.mapping = mapping
        self.prefix = prefix
        self.warnings: list[str] = []

    def read(self, paths: list[Path]) -> Iterator[tuple[int, pa.Table]]:
        """Batches of our fields as text, each with the number of its file."""
        lacking: dict[str, list[tuple[Path, list[str]]]] = {field: [] for field in self.mapping}
        for number, path in enumerate(paths):
            # In JSON Lines, a column may first appear on the last line.
            names: dict[str, None] = {}
            for rows in read_rows(path):
                names |= dict.fromkeys(rows.columns.column_names)
                yield number, self._fields(rows, path)
            for field in (*self.required, *self.mapping):
                if not self._places(field, list(names)):
                    if field in self.required:
                        raise self._missing(field, path, list(names))
                    lacking[field].append((path, list(names)))
        for field, files in lacking.items():
            if files and len(files) == len(paths):
                raise self._missing(field, *files[0])
            self.warnings += [f"{path} has no column {self.columns[field]!r} for {field}" for path, _ in files]

    def _places(self, field: str, names: list[str]) -> list[int]:
        column = self.columns[field]
        exact = [place for place, name in enumerate(names) if name == column]
        return exact or [place for place, name in enumerate(names) if name.strip().lower() == column.lower()]

    def _fields(self, rows: Rows, path: Path) -> pa.Table:
        table = {
            "row_number": pa.array(rows.numbers, pa.int64()),
            "problem": pa.array(rows.problems, pa.string()),
            "whole_row": _whole_rows(rows),
        }
        for field, column in self.columns.items():
            places = self._places(field, rows.columns.column_names)
            if len(places) > 1:
                raise UserError(f"{path} has {len(places)} columns named {column!r}. Rename all but one.")
            values = rows.columns[places[0]].combine_chunks() if places else pa.nulls(len(rows.numbers), pa.string())
            table[field] = plain_texts(values) if field in PROSE else pc.utf8_trim_whitespace(values)
        table["photo_list"] = photo_lists(table["photos"], path.parent)
        return pa.table(table)

    def _missing(self, field: str, path: Path, names: list[str]) -> UserError:
        shown = ", ".join(repr(name[:60]) for name in names[:60])
        forget = "" if field in self.required else f", or forget it with --map {self.prefix}{field}="
        return UserError(
            f"{path} has no column {self.columns[field]!r}. Its columns are: {shown}. "
            f"Name the one that holds {field} with --map {self.prefix}{field}=COLUMN{forget}"
        )


def _whole_rows(rows: Rows) -> pa.Array:
    """Equal exactly where two rows are equal in every source column, whatever the order of a JSON row's keys."""
    cells = [pa.repeat("", len(rows.numbers))]
    for name, column in sorted(zip(rows.columns.column_names, rows.columns.columns, strict=True), key=lambda c: c[0]):
        values = column.combine_chunks()
        cells.append(pc.binary_join_element_wise(name, pc.binary_length(values).cast(pa.string()), values, ":"))
    return pc.binary_join_element_wise(*cells, "\n", null_handling="skip")
