"""From one source's columns to batches of our fields, as text."""

import re
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from model.errors import UserError
from model.keys import fingerprint
from pipelines.sources.cells import cleaned, with_features
from pipelines.sources.column_values import is_object
from pipelines.sources.expressions import ExpressionError, evaluate
from pipelines.sources.limits import LONGEST_NAME
from pipelines.sources.mapper import Mapper
from pipelines.sources.mapping import REVIEWS, Mapping
from pipelines.sources.photo_lists import photo_lists
from pipelines.sources.rows import Rows

NOT_A_TEXT = "the text is an object or a list: name the key that holds it with --map"


class FieldReader:
    def __init__(self, mapper: Mapper, folder: str, where: str | None, kept: tuple[str, ...] = ()) -> None:
        self.mapper = mapper
        self.folder = folder  # where relative paths of photos start
        self.where = where
        self.kept = kept  # the source's own columns that are wanted as they are
        self.found: set[str] = set()  # the fields that had a column
        self.filled: set[str] = set()  # the fields that had a value

    @property
    def mapping(self) -> Mapping:
        return self.mapper.mapping

    def adopt(self, mapping: Mapping) -> None:
        """Reads further rows of a source exactly as its earlier ones were read."""
        self.mapper.mapping = mapping
        self.mapper.is_settled = True

    def afresh(self) -> Self:
        return type(self)(self.mapper.afresh(), self.folder, self.where, self.kept)

    def batch(self, rows: Rows) -> pa.Table:
        mapper = self.mapper
        mapper.row_numbers = rows.numbers
        mapper.look_at(rows.columns)
        absent = pa.nulls(len(rows.numbers), pa.string())
        fields = {}
        for field in mapper.kind.names:
            values = mapper.values(field, rows.columns)
            fields[field] = absent if values is None else cleaned(field, values, mapper.reads_by_words)
            if values is not None:
                self.found.add(field)
            if fields[field].null_count < len(absent):
                self.filled.add(field)
        is_amazon = (self.mapping.corpus or "").startswith("Amazon")
        problems = pa.array(rows.problems, pa.string())
        if mapper.reads_by_words and mapper.kind is REVIEWS:
            problems = pc.coalesce(problems, _objects_among(fields["text"]))
        elif mapper.reads_by_words and is_amazon and "description" not in self.mapping.given:
            fields["description"] = with_features(fields["description"], rows.columns)
        if self.where:
            left_out = pc.if_else(self._wanted(rows.columns, fields, problems), None, "left out by --where")
            problems = pc.coalesce(problems, left_out)
        own = {f"own_{place}": mapper.column(name, rows.columns) for place, name in enumerate(self.kept)}
        self.found |= {name for name, values in own.items() if values is not None}
        return pa.table(
            {
                **fields,
                **{name: absent if values is None else values for name, values in own.items()},
                "photo_list": photo_lists(fields["photos"], self.folder, is_amazon),
                "row_number": pa.array(rows.numbers, pa.int64()),
                "problem": problems,
                "whole_row": _whole_rows(rows),
            }
        )

    def finish(self) -> None:
        """Completes the mapping with what only all the rows can tell."""
        mapper, mapping = self.mapper, self.mapping
        if self.where:
            mapping.notes.append(f"only rows where {self.where}")
        lacking = [field for field in mapper.saved | mapping.given if field not in self.found]
        mapping.lacking = {field: str(mapper.missing(field)) for field in lacking}
        for place, name in enumerate(self.kept):
            if f"own_{place}" not in self.found:
                mapping.lacking[f"own_{place}"] = (
                    f"--keep names {name!r}, which {mapping.path} lacks. {mapper.listed()}"
                )
        mapping.hints = mapper.hints(self.filled)

    def _wanted(self, columns: pa.Table, fields: dict[str, pa.Array], problems: pa.Array) -> pa.Array:
        """--where sees the file's columns, and our fields under the names that are free."""
        names = [name.casefold() for name in columns.column_names]
        for field, values in fields.items():
            if field not in names:
                columns = columns.append_column(field, values)
        try:
            wanted = evaluate(f"CAST(({self.where}) AS BOOLEAN)", columns, self.mapper.row_numbers)
        except ExpressionError as error:
            raise UserError(
                f"--where {self.where} fails on {self.mapping.path} ({error}). {self.mapper.listed()} It can also "
                f"use: {', '.join(fields)}. In SQL, write a column as \"Its Name\" and a text as 'its text'."
            ) from error
        lacks_id = pc.and_(pc.equal(fields["review_id"].fill_null(""), ""), problems.is_null())
        may_refuse = self.mapper.reads_by_words or "review_id" not in self.mapping.columns
        uses_id = re.search(r"\breview_id\b", re.sub(r"'[^']*'", "", self.where or ""), re.IGNORECASE)
        if may_refuse and uses_id and pc.any(pc.and_(lacks_id, wanted.is_null())).as_py():
            raise UserError(
                f"--where uses review_id, but reviews in {self.mapping.path} have no id until one is derived, which "
                "is after the filter. Filter on another column, or keep a review off its page with `premise hide`."
            )
        return wanted.fill_null(False)


def _objects_among(texts: pa.Array) -> pa.Array:
    """Returns the problem of each text that is really a JSON object, and null for the others."""
    suspect = pc.match_substring_regex(texts, r"""^\[?\s*\{\s*["']""").fill_null(False)
    problems = [NOT_A_TEXT if is_object(text) else None for text in texts.filter(suspect).to_pylist()]
    return pc.replace_with_mask(pa.nulls(len(texts), pa.string()), suspect, pa.array(problems, pa.string()))


def _whole_rows(rows: Rows) -> pa.Array:
    """Equal exactly where two rows are equal in every source column, whatever the order of a JSON row's keys."""
    cells = [pa.repeat("", len(rows.numbers))]
    for name in sorted(rows.columns.column_names):
        values = rows.columns[name].combine_chunks()
        label = name if len(name) <= LONGEST_NAME else fingerprint(name)
        cells.append(pc.binary_join_element_wise(label, pc.binary_length(values).cast(pa.string()), values, ":"))
    return pc.binary_join_element_wise(*cells, "\n", null_handling="skip")
