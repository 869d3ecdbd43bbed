"""The rows of an export: one for each place on a product's page."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import duckdb

from model.errors import UserError
from model.progress import log
from pipelines.warehouse.query import reading
from pipelines.workspace.queries import sql

if TYPE_CHECKING:
    import pyarrow as pa

FIRST_FORMAT_WITH_PAGES = 6
FIRST_FORMAT_WITH_ARMS = 7
LANGUAGES_LISTED = 10
EVERY_PLACE = 2**31 - 1


class OwnColumns(NamedTuple):
    names: list[str]
    rows: "pa.Table"  # product_id, review_id, and `cells` in the order of the names


@dataclass(frozen=True)
class Places:
    """The warehouse's connection holds them as the temporary table `places`."""

    warehouse: duckdb.DuckDBPyConnection
    as_of: date

    @property
    def rows(self) -> duckdb.DuckDBPyRelation:
        return self.warehouse.sql(sql("deliver/places"))


@contextmanager
def places_in(
    path: Path, as_of: date | None, top: int | str, language: str | None, own: OwnColumns | None
) -> Iterator[Places]:
    """Yields the first `top` places, or "all", of each page on a date, by default the greatest."""
    with reading(path) as warehouse:
        as_of = _kept_date(warehouse, as_of)
        keep_places(warehouse, as_of, top, language, own)
        yield Places(warehouse, as_of)


def keep_places(
    warehouse: duckdb.DuckDBPyConnection,
    as_of: date,
    top: int | str,
    language: str | None = None,
    own: OwnColumns | None = None,
    products: list[str] | None = None,
) -> None:
    """Makes the temporary table `places`, from the pages of all products or of some."""
    rows = places_of(warehouse, as_of, top, language, products)
    if own:
        warehouse.register("exported", rows).register("own_cells", own.rows)
        rows = _with_own_columns(warehouse.sql(sql("deliver/with_own_cells")), own.names)
    warehouse.register("chosen", rows).execute(sql("deliver/keep_places"))


def places_of(
    warehouse: duckdb.DuckDBPyConnection, as_of: date, top: int | str, language: str | None, products: list[str] | None
) -> duckdb.DuckDBPyRelation:
    """Returns the query for the places of all products' pages, or of some."""
    query, values = _query(warehouse, as_of, top if isinstance(top, int) else EVERY_PLACE, language, products)
    return warehouse.sql(query, params=values)


def _with_own_columns(rows: duckdb.DuckDBPyRelation, names: list[str]) -> duckdb.DuckDBPyRelation:
    """A column whose name is one of ours is called source_NAME."""
    taken = {name.casefold() for name in (*rows.columns, "page_hash")}
    columns = []
    for place, name in enumerate(names, start=1):
        while name.casefold() in taken:
            name = f"source_{name}"
        taken.add(name.casefold())
        cell = duckdb.FunctionExpression(
            "list_extract", duckdb.ColumnExpression("cells"), duckdb.ConstantExpression(place)
        )
        columns.append(cell.alias(name))
    return rows.select(duckdb.StarExpression(exclude=["cells"]), *columns)


def _query(
    warehouse: duckdb.DuckDBPyConnection, as_of: date, top: int, language: str | None, products: list[str] | None
) -> tuple[str, dict[str, object]]:
    """Returns the query and its values. Exporting only reads, so it may meet a warehouse that is not migrated yet."""
    values: dict[str, object] = {"as_of": as_of, "top": min(top, EVERY_PLACE)}
    if not has_pages(warehouse):
        if language:
            raise UserError("The warehouse does not know its reviews' languages yet. Run `premise rank` first.")
        return sql("operate/export_without_pages"), values
    if _format(warehouse) < FIRST_FORMAT_WITH_ARMS:
        warehouse.execute(sql("operate/without_arms"))
    return sql("operate/export"), values | {"language": language and _code(warehouse, language), "products": products}


def has_pages(warehouse: duckdb.DuckDBPyConnection) -> bool:
    return _format(warehouse) >= FIRST_FORMAT_WITH_PAGES


def require_pages(warehouse: duckdb.DuckDBPyConnection) -> None:
    require_format_from(warehouse, FIRST_FORMAT_WITH_PAGES)


def require_format_from(warehouse: duckdb.DuckDBPyConnection, least: int) -> None:
    if _format(warehouse) < least:
        raise UserError("The warehouse is of an older format. Run `premise rank` first, which migrates it.")


def _format(warehouse: duckdb.DuckDBPyConnection) -> int:
    return warehouse.execute(sql("publish/format_version")).fetchall()[0][0]


def _code(warehouse: duckdb.DuckDBPyConnection, language: str) -> str:
    from pipelines.sources.languages import code_of

    known = [code for (code,) in warehouse.execute(sql("operate/languages")).fetchall()]
    present = f"The commonest languages of the reviews are: {', '.join(known[:LANGUAGES_LISTED]) or 'not known'}."
    code = code_of(language)
    if code is None:
        raise UserError(f"{language!r} is no language code. Give two letters of ISO 639-1, such as en. {present}")
    if code not in known:
        log.warning("No review is in the language %s, so these are the default pages. %s", code, present)
    return code


def _kept_date(warehouse: duckdb.DuckDBPyConnection, wanted: date | None) -> date:
    dates = [day for (day,) in warehouse.execute(sql("operate/kept_dates")).fetchall()]
    if not dates:
        raise UserError("The warehouse holds no ranking. Run `premise rank` first.")
    if wanted and wanted not in dates:
        raise UserError(
            f"The warehouse holds no ranking of {wanted}; its dates run from {dates[0]} to {dates[-1]}. "
            f"Make it with: premise backfill --from {wanted} --to {wanted} --force"
        )
    return wanted or dates[-1]
