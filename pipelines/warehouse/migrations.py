"""Migrates the warehouse. Its format version is the number of its last migration."""

import re
from contextlib import suppress
from pathlib import Path

import duckdb

from model.errors import UserError, require_format
from pipelines.workspace.queries import sql, sql_folder


def migrate(warehouse: duckdb.DuckDBPyConnection, path: Path) -> None:
    """Applies the migrations that the warehouse lacks. A warehouse from a later version is refused."""
    files, found = _files(), _format_of(warehouse)
    require_format(f"The warehouse {path}", found, max(files))
    for version in sorted(files):
        if version > found:
            _apply(warehouse, files[version].read_text(encoding="utf-8"))
            warehouse.execute(sql("publish/note_migration"), {"version": version})
    if 0 < found < max(files):
        _renew_views(warehouse)


def is_outdated(warehouse: duckdb.DuckDBPyConnection) -> bool:
    return 0 < _format_of(warehouse) < max(_files())


def _files() -> dict[int, Path]:
    return {int(file.name.partition("_")[0]): file for file in (sql_folder() / "migrations").glob("*.sql")}


def _format_of(warehouse: duckdb.DuckDBPyConnection) -> int:
    try:
        return warehouse.execute(sql("publish/format_version")).fetchall()[0][0]
    except duckdb.CatalogException:
        return 0


def _apply(warehouse: duckdb.DuckDBPyConnection, migration: str) -> None:
    """DuckDB refuses to change a column of a table with an index, so the user's are dropped and made again."""
    _require_own_columns_only(warehouse, migration)
    tables = re.findall(r"ALTER TABLE (\w+) ALTER COLUMN", migration)
    indexes = warehouse.execute(sql("publish/users_indexes"), {"tables": tables}).fetchall() if tables else []
    for drop, _ in indexes:
        warehouse.execute(drop)
    warehouse.execute(migration)
    for _, create in indexes:
        warehouse.execute(create)


def _require_own_columns_only(warehouse: duckdb.DuckDBPyConnection, migration: str) -> None:
    """A table that becomes a view would lose a column that the user has added to it."""
    for table in re.findall(r"DROP TABLE (\w+)", migration):
        ours = re.findall(rf"COMMENT ON COLUMN {table}\.(\w+)", migration)
        for column in warehouse.table(table).columns:
            if column not in ours:
                raise UserError(
                    f"The warehouse is unchanged, since {table} is to become a view, and has your column {column!r}. "
                    "Copy that column into a table of your own, drop it, and run again."
                )


def _renew_views(warehouse: duckdb.DuckDBPyConnection) -> None:
    """Recreates the user's `SELECT *` views, which DuckDB 1.x refuses once their table has gained a column."""
    for (statements,) in warehouse.execute(sql("publish/star_views")).fetchall():
        with suppress(duckdb.Error):  # It may read a file or need an extension that only its owner has.
            warehouse.execute(statements)
