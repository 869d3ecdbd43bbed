"""Applies the migrations that a warehouse lacks, and keeps what its users have added to it."""

import re
from contextlib import suppress
from pathlib import Path

import duckdb

from model.errors import UserError, first_line
from pipelines.warehouse.migrations import format_of, migrate, migrations
from pipelines.workspace.database import connect
from pipelines.workspace.queries import sql
from pipelines.workspace.workspace import Workspace

FIRST_WITH_EXCERPTS = 12


def is_older(workspace: Workspace) -> bool:
    """A file that is damaged, or that a writer holds, is left to the command, which says so."""
    if workspace.warehouse.exists():
        with suppress(duckdb.Error), connect(workspace.warehouse, read_only=True) as warehouse:
            return 0 < format_of(warehouse) < max(migrations())
    return False


def upgrade(workspace: Workspace) -> None:
    from pipelines.warehouse.replacing import replacing

    with replacing(workspace, wait_seconds=0, prepare=_migrate):
        pass


def _migrate(warehouse: duckdb.DuckDBPyConnection, path: Path) -> None:
    found = format_of(warehouse)
    for version, file in migrations(after=found).items():
        statements = file.read_text(encoding="utf-8")
        _require_nothing_lost(warehouse, statements, path)
        # DuckDB refuses to change a column of a table with an index.
        indexes = _users_indexes(warehouse, re.findall(r"ALTER TABLE (\w+) ALTER COLUMN", statements))
        for drop, _ in indexes:
            warehouse.execute(drop)
        try:
            migrate(warehouse, version, statements)
        except (duckdb.CatalogException, duckdb.BinderException, duckdb.DependencyException) as error:
            raise _refusal(
                path,
                f"{first_line(error)} Check that none of premise-rank's tables was dropped or altered, or shares its "
                "name with one of yours",
            ) from error
        for _, create in indexes:
            warehouse.execute(create)
    _renew_views(warehouse)
    if found < FIRST_WITH_EXCERPTS:
        from pipelines.upgrade.excerpts import add_excerpts  # Every command imports this file, and few need that one.

        add_excerpts(warehouse)


def _users_indexes(warehouse: duckdb.DuckDBPyConnection, tables: list[str]) -> list[tuple[str, str]]:
    """Returns for each the statements that drop it and that make it again."""
    return warehouse.execute(sql("upgrade/users_indexes"), {"tables": tables}).fetchall() if tables else []


def _require_nothing_lost(warehouse: duckdb.DuckDBPyConnection, statements: str, path: Path) -> None:
    """A table that becomes a view would lose the columns and indexes that the user has added to it."""
    tables = re.findall(r"DROP TABLE (\w+)", statements)
    for table in tables:
        ours = re.findall(rf"COMMENT ON COLUMN {table}\.(\w+)", statements)
        for column in warehouse.table(table).columns:
            if column not in ours:
                raise _refusal(
                    path,
                    f"{table} is to become a view, and has your column {column!r}. Copy that column into a table of "
                    "your own, and drop it",
                )
    if drops := "; ".join(drop for drop, _ in _users_indexes(warehouse, tables)):
        raise _refusal(path, f"Tables that you have indexed are to become views, which have none. In DuckDB: {drops}")


def _refusal(path: Path, why: str) -> UserError:
    return UserError(f"{path} cannot be upgraded, and is unchanged. {why}. Then run again.")


def _renew_views(warehouse: duckdb.DuckDBPyConnection) -> None:
    """Recreates the user's `SELECT *` views, which DuckDB 1.x refuses once their table has gained a column."""
    for (statements,) in warehouse.execute(sql("upgrade/star_views")).fetchall():
        with suppress(duckdb.Error):  # It may read a file or need an extension that only its owner has.
            warehouse.execute(statements)
