"""Reads a table, view or query of PostgreSQL, MySQL or SQLite, as batches of text."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from model.errors import UserError
from pipelines.sources.grid import distinct
from pipelines.sources.limits import check_columns
from pipelines.sources.nested_columns import text_of_value
from pipelines.sources.rows import BATCH_ROWS
from pipelines.sources.typed import text_of

QUERY = re.compile(r"\s*(\(|--|/\*|(select|with|table|values)\s)", re.IGNORECASE)
KEYS_IN_A_QUERY = 900
LONGEST_BINARY_ID = 64
UUID_BYTES = 16
FEW_TABLES = 5


class DatabaseTable:
    """All its reads share the connection's transaction, and so see one snapshot."""

    def __init__(self, connection: sa.Connection, address: str, kind: str, wanted: str | None) -> None:
        self.connection = connection
        self.primary_key: list[str] = []
        self.query: sa.TextClause | None = None
        self.relation: sa.FromClause
        if wanted and QUERY.match(wanted):
            self.name = "query"
            # A colon would start a parameter, and a closing comment would swallow the bracket after it.
            self.query = sa.text(re.sub(r";\s*(--[^\n']*\s*)*$", "", wanted).replace(":", r"\:") + "\n")
            self.relation = self.query.columns().subquery("source")
            return
        catalog = sa.inspect(connection)
        schema, self.name = _table_named(catalog, address, kind, wanted)
        self.relation = sa.table(self.name, schema=schema)
        # A view has no key, and asking MySQL for it needs a right that a reader may lack.
        if self.name in catalog.get_table_names(schema):
            self.primary_key = catalog.get_pk_constraint(self.name, schema)["constrained_columns"]

    def column_names(self) -> list[str]:
        return list(self.connection.execute(self._select().limit(0)).keys())

    def batches(self) -> Iterator[pa.Table]:
        """There is always at least one batch, so that the columns are known."""
        # Rows that share an id are numbered in their order, which must therefore be the same tomorrow.
        ordered = self._select().order_by(*map(sa.column, self.primary_key))
        yield from (table for table, _ in self._fetched(ordered if self.query is None else self.query))

    def narrow_batches(self, names: list[str]) -> Iterator[tuple[pa.Table, Sequence[Any]]]:
        """Yields some columns of every row, and the first of them also as the driver gave it."""
        columns: list[sa.Label[Any]] = [sa.column(name).label(f"c{place}") for place, name in enumerate(names)]
        yield from self._fetched(
            sa.select(*columns).select_from(self.relation).order_by(*map(sa.column, self.primary_key))
        )

    def batches_with(self, key: str, values: list[Any]) -> Iterator[pa.Table]:
        for start in range(0, len(values), KEYS_IN_A_QUERY):
            # Untyped, so that the database reads each value as the column's own type.
            some = [sa.literal(value, sa.types.NullType()) for value in values[start : start + KEYS_IN_A_QUERY]]
            yield from (table for table, _ in self._fetched(self._select().where(sa.column(key).in_(some))))

    def _select(self) -> sa.Select[Any]:
        return sa.select(sa.text("*")).select_from(self.relation)

    def _fetched(self, statement: sa.Executable) -> Iterator[tuple[pa.Table, Sequence[Any]]]:
        with self.connection.execute(statement, execution_options={"yield_per": BATCH_ROWS}) as result:
            names = distinct(list(result.keys()))
            check_columns(len(names))
            rows = result.fetchmany(BATCH_ROWS)
            while True:
                columns = list(zip(*rows, strict=True)) or [()] * len(names)
                yield pa.Table.from_arrays([_as_text(column) for column in columns], names), columns[0]
                if not (rows := result.fetchmany(BATCH_ROWS)):
                    return


def _table_named(catalog: sa.Inspector, address: str, kind: str, wanted: str | None) -> tuple[str | None, str]:
    """Finds the table that the user named, or else the only one, or else the one named for the kind."""
    tables = catalog.get_table_names()
    if wanted is None and len(tables) <= FEW_TABLES:  # One of them may be the table that we deliver to.
        tables = [
            name for name in tables if "page_hash" not in [column["name"] for column in catalog.get_columns(name)]
        ]
    names = sorted([*tables, *catalog.get_view_names()])
    name = wanted or (names[0] if len(names) == 1 and kind == "reviews" else kind)
    if found := _spelled(name, names):
        return None, found
    schema_name, _, table = name.rpartition(".")
    schema = _spelled(schema_name, catalog.get_schema_names()) if schema_name else None
    if schema:
        names = sorted([*catalog.get_table_names(schema), *catalog.get_view_names(schema)])
    # Materialised views and foreign tables are in neither list.
    table = _spelled(table, names) or table
    if (schema or not schema_name) and catalog.has_table(table, schema):
        return schema, table
    option = "--table" if kind == "reviews" else "--products-table"
    listed = ", ".join(map(repr, names[:80])) or "this user sees none outside other schemas"
    raise UserError(f"{address} has no table {name!r}. Name a table, SCHEMA.TABLE or a query with {option}: {listed}")


def _spelled(name: str, known: list[str]) -> str | None:
    """Returns the known name that is meant, whatever its case or quotes."""
    unquoted = name.strip('"`').casefold()
    return name if name in known else next((other for other in known if other.casefold() == unquoted), None)


def _as_text(values: Sequence[Any]) -> pa.Array:
    """A value gives the same text in whichever batch it comes, even in SQLite, whose columns can mix types."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        with suppress(UnicodeEncodeError):  # A JSON string may hold half an emoji.
            return pa.array(values, pa.string())
    if kinds in ({int}, {float}, {bool}):
        with suppress(OverflowError):
            return text_of(pa.array(values))
    return pa.array([None if value is None else _text(value) for value in values], pa.string())


def _text(value: Any) -> str | None:
    if isinstance(value, bytes):
        return _text_of_bytes(value)
    if isinstance(value, dict | list | bool | str):
        return text_of_value(value)
    return re.sub(r"^(-?\d+)\.0+$", r"\1", f"{value:f}" if isinstance(value, Decimal) else str(value))


def _text_of_bytes(value: bytes) -> str | None:
    """Bytes may be MySQL's BIT(1), a text, or an id such as a UUID. Anything longer, such as a picture, is left out."""
    if value in (b"\0", b"\1"):
        return str(value[0])
    is_uuid = len(value) == UUID_BYTES and not re.fullmatch(rb"[ -~]*", value)
    if is_uuid or re.search(rb"[\x00-\x08]", value):
        return value.hex() if len(value) <= LONGEST_BINARY_ID else None
    return value.decode(errors="replace")
