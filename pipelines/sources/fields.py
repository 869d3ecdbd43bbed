"""From one source's columns to batches of our fields, as text."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_128_digest

from model.context.cells import packed
from model.errors import UserError
from model.keys import KEY, fingerprint, halves_of, key_of, keys_from
from pipelines.sources.columns.column_values import is_object
from pipelines.sources.columns.expressions import ExpressionError, evaluate
from pipelines.sources.columns.mapper import Mapper
from pipelines.sources.columns.mapping import NO_COLUMN, REVIEWS, Mapping
from pipelines.sources.columns.moderation import Moderation
from pipelines.sources.columns.row_kinds import parent_column, row_kinds
from pipelines.sources.columns.signal_columns import likely_columns, refusal
from pipelines.sources.context import ContextReading
from pipelines.sources.limits import LONGEST_NAME
from pipelines.sources.rows import Rows
from pipelines.sources.values.cells import cleaned, with_features
from pipelines.sources.values.photo_lists import photo_lists
from pipelines.sources.values.reviewers import hashed_reviewers

NOT_A_TEXT = "the text is an object or a list: name the key that holds it with --map"

# From the keys of some rows to their places in the ledgers, or -1 for a row that is new.
Lookup = Callable[[pa.Array], np.ndarray]


class Batch(NamedTuple):
    new: pa.Table  # our fields of the rows that are new, with their row_number, row_hash and key
    known_numbers: np.ndarray  # the row numbers of the others
    known_places: np.ndarray  # and their places in the ledgers


def compared(fields: pa.Table, lookup: Lookup) -> Batch:
    """Sorts rows that have been cleaned already into the new and the known."""
    row_hashes = _hashes(fields["whole_row"].combine_chunks())
    cells = fields.drop_columns(["whole_row", "row_number", "photo_list"])
    cells = cells.select([field.name for field in cells.schema if field.type == pa.string()])
    cells = cells.append_column("photo_list", pc.binary_join(fields["photo_list"], "\n"))
    keys = keys_from(halves_of(row_hashes) ^ halves_of(_hashes(_whole_rows(cells, len(fields)))))
    places = lookup(keys)
    new = fields.drop_columns("whole_row").append_column("row_hash", row_hashes).append_column("key", keys)
    return Batch(new.filter(places < 0), fields["row_number"].to_numpy()[places >= 0], places[places >= 0])


class FieldReader:
    """`earlier` is how the sources were last read, and then those before this one."""

    def __init__(
        self,
        mapper: Mapper,
        folder: str,
        where: str | None,
        earlier: Sequence[Mapping],
        context: ContextReading,
        kept: tuple[str, ...],
    ) -> None:
        self.mapper = mapper
        self.earlier = earlier
        self.folder = folder  # where relative paths of photos start
        self.where = where
        self.context = context
        self.kept = kept  # the source's own columns that are wanted as they are
        self.found: set[str] = set()  # the fields that had a column
        self.filled: set[str] = set()  # the fields that had a value
        self.is_copy_kept = False  # Then every row is masked before it is written. Otherwise only the new ones are.
        self._first_row: int | None = None

    @property
    def mapping(self) -> Mapping:
        return self.mapper.mapping

    @property
    def moderation(self) -> Moderation:
        return Moderation(self.mapping, self.mapping.predecessor(self.earlier, self.mapper.saved), self.where)

    def adopt(self, mapping: Mapping) -> None:
        """Reads further rows of a source exactly as its earlier ones were read."""
        self.mapper.mapping = mapping
        self.mapper.is_settled = True

    def afresh(self) -> Self:
        other = type(self)(self.mapper.afresh(), self.folder, self.where, self.earlier, self.context, self.kept)
        other.is_copy_kept = self.is_copy_kept
        return other

    def changes(self, rows: Rows, lookup: Lookup) -> Batch:
        """Cleans only the rows that are new. An expression may read the clock or other rows, so with one all are."""
        mapper = self.mapper
        given = [source.casefold() for source in self.mapping.given.values() if source.upper() != NO_COLUMN]
        if self.where or not set(given) <= {name.casefold() for name in rows.columns.column_names}:
            return compared(self.batch(rows), lookup)
        self._look_at(rows)

        problems = pa.array(rows.problems, pa.string())
        whole_rows = _whole_rows(rows.columns, len(rows.numbers))
        row_hashes = _hashes(pc.coalesce(problems, whole_rows) if problems.null_count < len(problems) else whole_rows)
        mapping = self.mapping
        reading = fingerprint(mapping.columns, mapping.moderation, mapping.parent_column, mapping.corpus, self.folder)
        keys = keys_from(halves_of(row_hashes) ^ np.frombuffer(key_of(reading.encode()), "<u8"))
        places = lookup(keys)
        numbers = np.array(rows.numbers, np.int64)
        is_new = places < 0
        if not is_new.all():
            self._values([field for field in mapper.kind.names if field not in self.filled], rows)
            rows = Rows(rows.columns.filter(is_new), numbers[is_new].tolist(), problems.filter(is_new).to_pylist())
        new = self._fields(rows).append_column("row_hash", row_hashes.filter(is_new))
        return Batch(new.append_column("key", keys.filter(is_new)), numbers[~is_new], places[~is_new])

    def batch(self, rows: Rows) -> pa.Table:
        """Returns our fields of all the rows, with `whole_row`, which is equal only for rows that are."""
        from pipelines.sources.values.review_texts import with_review_texts

        self._look_at(rows)
        fields = with_review_texts(self._fields(rows)) if self.is_copy_kept else self._fields(rows)
        return fields.append_column("whole_row", _whole_rows(rows.columns, len(rows.numbers)))

    def _look_at(self, rows: Rows) -> None:
        self.mapper.row_numbers = rows.numbers
        self.mapper.look_at(rows.columns)
        if self.mapper.kind is REVIEWS:
            moderation, mapping = self.moderation, self.mapping
            moderation.look_at(rows.columns, self._first_row)
            names = ("review_id", "product_id", "rating")
            own = {name: self.mapper.column(mapping.columns.get(name, ""), rows.columns) for name in names}
            known = mapping.parent_column or (moderation.before and moderation.before.parent_column)
            mapping.parent_column = known or parent_column(rows.columns, own)
            self._look_at_signals(rows.columns)
            self._first_row = self._first_row or next(iter(rows.numbers), None)

    def _look_at_signals(self, columns: pa.Table) -> None:
        """Each column is judged by the first rows that have it. A few changed rows of a database would say nothing."""
        if self.mapper.is_settled:
            return
        mapping, wanted = self.mapping, {name.casefold(): name for name in self.context.wanted}
        for name in self.context.columns:
            if name in mapping.signals or self.mapper.column(name, columns[:0]) is None:
                continue
            is_known = any(other.signals.get(name) for other in self.earlier)
            reason = refusal(wanted.get(name, name), self.mapper, columns, is_known)
            if reason and name in wanted:
                raise UserError(f"signals.columns names {wanted[name]!r} of {mapping.path}, but {reason}. Take it out.")
            if reason:
                mapping.notes.append(f"the model's column {name!r} is not read, since {reason}")
            mapping.signals[name] = not reason
        if self.context.suggests and self._first_row is None:
            self.mapping.likely_signals = likely_columns(self.mapper, columns)

    def _values(self, names: list[str], rows: Rows) -> dict[str, pa.Array]:
        """Cleans these fields, and notes which of them have a column and which have a value."""
        mapper = self.mapper
        mapper.row_numbers = rows.numbers
        absent = pa.nulls(len(rows.numbers), pa.string())
        fields = {}
        for field in names:
            values = mapper.values(field, rows.columns)
            fields[field] = absent if values is None else cleaned(field, values)
            if values is not None:
                self.found.add(field)
            if fields[field].null_count < len(absent):
                self.filled.add(field)
        return fields

    def _fields(self, rows: Rows) -> pa.Table:
        # Its patterns are slow to compile, and a night without new rows needs none.
        from pipelines.sources.values.plain.plain_text import without_markup

        mapper = self.mapper
        absent = pa.nulls(len(rows.numbers), pa.string())
        fields = self._values(list(mapper.kind.names), rows)
        is_amazon = (self.mapping.corpus or "").startswith("Amazon")
        problems = pa.array(rows.problems, pa.string())
        if mapper.kind is REVIEWS:
            problems = pc.coalesce(problems, _objects_among(fields["text"]))
        elif is_amazon and "description" not in self.mapping.given:
            fields["description"] = with_features(fields["description"], rows.columns)
        if self.where:
            left_out = pc.if_else(self._wanted(rows.columns, fields, problems), None, "left out by --where")
            problems = pc.coalesce(problems, left_out)
        if mapper.kind is REVIEWS:
            fields |= self._verdicts(rows, fields, pc.and_(problems.is_null(), fields["product_id"].is_valid()))
            # A JSON key is absent while no row has a value for it.
            read = {
                name: mapper.column(name, rows.columns) for name, is_read in self.mapping.signals.items() if is_read
            }
            cells = {name: absent if read.get(name) is None else read[name] for name in self.context.columns}
            fields["own_cells"] = packed(cells) if cells else absent
            fields["reviewer_id"] = hashed_reviewers(fields["reviewer_id"], self.context.key)
        of_product = ("product_title",) if mapper.kind is REVIEWS else ("title", "description")
        fields |= {name: without_markup(fields[name]) for name in of_product}
        own = {f"own_{place}": mapper.column(name, rows.columns) for place, name in enumerate(self.kept)}
        self.found |= {name for name, values in own.items() if values is not None}
        return pa.table(
            {
                **fields,
                **{name: absent if values is None else values for name, values in own.items()},
                "photo_list": photo_lists(fields["photos"], self.folder, is_amazon),
                "row_number": pa.array(rows.numbers, pa.int64()),
                "problem": problems,
            }
        )

    def _verdicts(self, rows: Rows, fields: dict[str, pa.Array], is_wanted: pa.Array) -> dict[str, pa.Array]:
        """Returns why each row is `withheld`, and the review that it is a shown reply to."""
        kinds = row_kinds(rows.columns, fields["review_id"], fields["rating"], self.mapping)
        is_wanted = pc.and_(is_wanted, pc.or_(kinds.reasons.is_null(), kinds.reply_to.is_valid()))
        unpublished = self.moderation.reasons(rows.columns, fields, is_wanted, rows.numbers)
        return {
            "withheld": pc.coalesce(kinds.reasons, unpublished),
            "reply_to": pc.if_else(unpublished.is_null(), kinds.reply_to, None),
        }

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
        for name in self.context.wanted if mapper.kind is REVIEWS else ():
            if name.casefold() not in mapping.signals:
                mapping.lacking[f"signal {name}"] = (
                    f"signals.columns names {name!r}, which {mapping.path} lacks. {mapper.listed()}"
                )
        mapping.hints = mapper.hints(self.filled)
        if mapper.kind is REVIEWS:
            self.moderation.require_earlier_columns(mapper.seen)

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
        uses_id = re.search(r"\breview_id\b", re.sub(r"'[^']*'", "", self.where or ""), re.IGNORECASE)
        if uses_id and pc.any(pc.and_(lacks_id, wanted.is_null())).as_py():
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


def _whole_rows(columns: pa.Table, count: int) -> pa.Array:
    """Equal exactly where two rows are equal in every column, whatever the order of a JSON row's keys."""
    cells = [pa.repeat("", count)]
    for name in sorted(columns.column_names):
        column = columns[name]
        values = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()  # That would copy even one.
        label = name if len(name) <= LONGEST_NAME else fingerprint(name)
        lengths = pc.binary_length(values).dictionary_encode()
        openings = pc.binary_join_element_wise(f"\n{label}:", lengths.dictionary.cast(pa.string()), ":", "")
        cells += [openings.take(lengths.indices), values]
    return pc.binary_join_element_wise(*cells, "", null_handling="skip")


def _hashes(rows: pa.Array) -> pa.Array:
    """XXH3 is about five times as fast as the hashes of model/keys.py, and an export is hashed whole every night."""
    digests = b"".join(map(xxh3_128_digest, rows.cast(pa.binary()).to_numpy(zero_copy_only=False)))
    return pa.Array.from_buffers(KEY, len(rows), [None, pa.py_buffer(digests)])
