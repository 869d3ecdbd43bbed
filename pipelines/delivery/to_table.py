"""Delivers the pages into four tables of the shop's database. One transaction replaces those that changed."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import duckdb
import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects import mysql, postgresql

from model.errors import UserError
from model.progress import Progress
from pipelines.connections.databases import Database
from pipelines.delivery.outcome import Outcome
from pipelines.delivery.ownership import Claim
from pipelines.delivery.places import Places
from pipelines.workspace.queries import sql

# A table's comment, by which it is known as ours. SQLite has no comments, so there it names a constraint.
MARK = "Made by premise-rank, which replaces its rows. Format 1."
SQLITE_MARK = "made_by_premise_rank"
# The tables beside that of the reviews, by the ends of their names, with their keys.
PARTS = {"summary": ("product_id",), "topics": ("product_id", "position"), "highlights": ("product_id", "position")}
# MySQL's longest key, in characters of four bytes, beside display_rank.
LONGEST_ID = 760
LONGEST_NAME = 63
KEY = ("product_id", "display_rank")
IDS = ("product_id", "review_id", "review_product_id")
ROWS_AT_ONCE = 2000
IDS_AT_ONCE = 500
MYSQL_OPTIONS: dict[str, Any] = {"mysql_engine": "InnoDB", "mysql_charset": "utf8mb4", "mysql_collate": "utf8mb4_bin"}
ID = sa.Text().with_variant(sa.String(LONGEST_ID), "mysql")
TEXT = sa.Text().with_variant(mysql.LONGTEXT(), "mysql")
TYPES: dict[str, sa.types.TypeEngine[Any]] = {
    "VARCHAR": TEXT,
    "VARCHAR[]": sa.JSON().with_variant(postgresql.JSONB(), "postgresql"),
    "DATE": sa.Date(),
    "TIMESTAMP": sa.DateTime(),
    "INTEGER": sa.Integer(),
    "BIGINT": sa.BigInteger(),
    "DOUBLE": sa.Double(),
    "FLOAT": sa.Double(),
    "BOOLEAN": sa.Boolean(),
}


def deliver_to_table(places: Places, claim: Claim, database: Database, name: str) -> Outcome:
    """Each table says what it holds, by a hash in each row. So a row that somebody deleted is written again.

    Each hash starts with the mark of the workspace, which therefore changes in the same transaction as the pages.
    """
    shown = f"the table {name} of {database.url}"
    warehouse = places.warehouse
    rows = {None: warehouse.sql(sql("deliver/table_places"))} | {
        part: warehouse.table(f"page_{part}") for part in PARTS
    }
    tables = {part: _table_for(rows[part], name, part, database.kind) for part in rows}
    ((longest_id,),) = warehouse.execute(sql("deliver/longest_id")).fetchall()
    if database.kind == "mysql" and longest_id > LONGEST_ID:
        raise UserError(
            f"An id has {longest_id:,} characters, and MySQL's keys hold {LONGEST_ID}. Shorten it with --map."
        )
    with database.transaction(read_only=False) as connection:
        present = {part: _own_columns(connection, table, database.url) for part, table in tables.items()}
        delivered = {part: _delivered(connection, tables[part], present[part], places.as_of) for part in tables}
        hashes = (page_hash or "" for page_hash in delivered[None]["page_hash"].to_pylist())
        marks = {page_hash.partition(":")[0] for page_hash in hashes if ":" in page_hash}
        claim.require(shown, marks, delivered[None]["product_id"].to_pylist)
        # MySQL commits when a table is made or altered, so that comes before any row is touched.
        for part, table in tables.items():
            _complete(connection, table, present[part])
        touched: set[str] = set()
        for part, table in tables.items():
            warehouse.register("table_rows", rows[part]).register("delivered", delivered[part])
            warehouse.execute(sql("deliver/compare_pages"), {"mark": claim.mark})
            touched |= _replace_rows(connection, table, places)
    claim.note()
    products = places.products
    return Outcome(shown, len(products), len(touched.intersection(products)), len(touched.difference(products)))


def _replace_rows(connection: sa.Connection, table: sa.Table, places: Places) -> set[str]:
    """Returns the products whose rows were written or removed."""
    outdated = dict(places.warehouse.execute(sql("deliver/outdated_pages")).fetchall())
    there = [product_id for product_id, is_there in outdated.items() if is_there]
    for start in range(0, len(there), IDS_AT_ONCE):
        connection.execute(table.delete().where(table.c.product_id.in_(there[start : start + IDS_AT_ONCE])))
    progress = Progress("deliver", "rows")
    written = 0
    for rows in _changed_rows(places, table):
        connection.execute(table.insert(), rows)
        written += len(rows)
        progress.reach(written)
    return set(outdated)


def _table_for(rows: duckdb.DuckDBPyRelation, name: str, part: str | None, kind: str) -> sa.Table:
    """Without a `part`, it is the table of reviews. Each has its own mark, so that none is taken for another."""
    schema, _, name = (f"{name}_{part}" if part else name).rpartition(".")
    keys = PARTS[part] if part else KEY
    columns = []
    for place, (column, stored) in enumerate(zip(rows.columns, rows.types, strict=True)):
        # The shop's own names need not be fit for a parameter, so a column's key is its place.
        key = column if column in keys else f"c{place}"
        columns.append(sa.Column(column, ID if column in IDS else TYPES[str(stored)], key=key, autoincrement=False))
    for long_name in (name, *rows.columns):
        if len(long_name.encode()) > LONGEST_NAME:
            raise UserError(f"The name {long_name!r} is longer than a database's {LONGEST_NAME} bytes. Shorten it.")
    constraint = f"{SQLITE_MARK}_{part}" if part else SQLITE_MARK
    return sa.Table(
        name,
        sa.MetaData(),
        *columns,
        sa.Column("page_hash", sa.String(32)),
        sa.PrimaryKeyConstraint(*keys),
        *([sa.CheckConstraint("product_id IS NOT NULL", name=constraint)] if kind == "sqlite" else []),
        schema=schema or None,
        comment=f"{MARK} It holds the {part}." if part else MARK,
        info={"constraint": constraint},
        **MYSQL_OPTIONS,
    )


def _own_columns(connection: sa.Connection, table: sa.Table, url: str) -> set[str]:
    """Checks that premise-rank made the table, if it exists. Returns the names of the columns that it has."""
    catalog = sa.inspect(connection)
    if not catalog.has_table(table.name, table.schema):
        return set()
    if connection.dialect.name == "sqlite":
        stored = next((name for name in catalog.get_table_names() if name.casefold() == table.name.casefold()), None)
        checks = catalog.get_check_constraints(stored) if stored else []
        is_ours = any(check["name"] == table.info["constraint"] for check in checks)
    elif connection.dialect.name == "mysql":
        named = {"schema": table.schema, "name": table.name}
        is_ours = connection.scalar(sa.text(sql("deliver/mysql_comment")), named) == table.comment
    else:
        is_view = table.name in catalog.get_view_names(table.schema)
        is_ours = not is_view and catalog.get_table_comment(table.name, table.schema)["text"] == table.comment
    if not is_ours:
        raise UserError(
            f"{url} already has a table {table.fullname} that premise-rank did not make, and it was left as it is. "
            f"Set export.table to a name that is free. If it is ours after all, restore its comment: {table.comment}"
        )
    return {column["name"].casefold() for column in catalog.get_columns(table.name, table.schema)}


def _complete(connection: sa.Connection, table: sa.Table, present: set[str]) -> None:
    """Makes the table, or adds the columns that it lacks. It is never dropped, so grants, indexes and views stay."""
    if not present:
        table.create(connection)
        return
    quoted = connection.dialect.identifier_preparer.format_table(table)
    for column in table.columns:
        if column.name.casefold() not in present:
            definition = sa.schema.CreateColumn(column).compile(connection)
            connection.exec_driver_sql(f"ALTER TABLE {quoted} ADD COLUMN {definition}", ())


def _delivered(connection: sa.Connection, table: sa.Table, present: set[str], as_of: date) -> pa.Table:
    """Rows of a later date, which has since been replaced, are not counted, so that their page is written again."""
    columns = {column.name: column for column in table.columns if column.name.casefold() in present}
    key = [columns[name] for name in ("product_id", "page_hash") if name in columns]
    is_dated = any(column.name == "as_of" for column in table.columns)
    count = sa.func.count(sa.case((columns.get("as_of", sa.null()) <= as_of, 1))) if is_dated else sa.func.count()
    query = sa.select(*key[:1], columns.get("page_hash", sa.null()), count).group_by(*key)
    pages = connection.execute(query).all() if present else []
    schema = pa.schema({"product_id": pa.string(), "page_hash": pa.string(), "places": pa.int64()})
    return pa.table([[page[place] for page in pages] for place in range(len(schema))], schema)


def _changed_rows(places: Places, table: sa.Table) -> Iterator[list[dict[str, Any]]]:
    result = places.warehouse.execute(sql("deliver/changed_rows"))
    keys = table.columns.keys()
    while rows := result.fetchmany(ROWS_AT_ONCE):
        yield [dict(zip(keys, map(_storable, row), strict=True)) for row in rows]


def _storable(value: Any) -> Any:
    """PostgreSQL's text cannot hold the character NUL."""
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return value.replace("\0", "") if isinstance(value, str) else value
