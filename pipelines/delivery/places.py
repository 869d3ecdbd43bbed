"""The rows of an export: one for each place on a product's page."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import duckdb

from model.errors import UserError
from model.junk.flags import JUNK
from model.progress import log
from pipelines.warehouse.query import reading
from pipelines.workspace.queries import sql

if TYPE_CHECKING:
    import pyarrow as pa

LANGUAGES_LISTED = 10
EVERY_PLACE = 2**31 - 1
ADDED_LATER = ("page_hash", "topic_ids", "topic_quotes")


class OwnColumns(NamedTuple):
    names: list[str]
    rows: "pa.Table"  # product_id, review_id, and `cells` in the order of the names
    author: str | None = None  # a name whose cells go on a public page


@dataclass(frozen=True)
class Places:
    """The warehouse's connection holds them as the temporary table `places`."""

    warehouse: duckdb.DuckDBPyConnection
    as_of: date

    @property
    def products(self) -> list[str]:
        return sorted(product for (product,) in self.warehouse.execute(sql("deliver/page_products")).fetchall())


@contextmanager
def places_in(
    path: Path, as_of: date | None, top: int | str, language: str | None, own: OwnColumns | None
) -> Iterator[Places]:
    """Yields the first `top` places, or "all", of each page on a date, by default the greatest. Junk has none."""
    with reading(path) as warehouse:
        as_of = kept_date(warehouse, as_of)
        keep_places(warehouse, with_own_columns(warehouse, places_of(warehouse, as_of, top, language, None, JUNK), own))
        yield Places(warehouse, as_of)


def keep_places(warehouse: duckdb.DuckDBPyConnection, rows: duckdb.DuckDBPyRelation, top: int | str = "all") -> None:
    """Makes the temporary table `places` of these rows."""
    warehouse.register("chosen", rows).execute(sql("deliver/keep_places"), {"top": _last_place(top)})


def places_of(
    warehouse: duckdb.DuckDBPyConnection,
    as_of: date,
    top: int | str,
    language: str | None,
    products: list[str] | None,
    left_out: Sequence[str] = (),
) -> duckdb.DuckDBPyRelation:
    """Returns the query for the places of all products' pages, or of some. Praise with a flag `left_out` has none."""
    values = {
        "as_of": as_of,
        "top": _last_place(top),
        "language": language and _code(warehouse, language),
        "products": products,
        "junk": list(left_out),
    }
    return warehouse.sql(sql("operate/export"), params=values)


def with_own_columns(
    warehouse: duckdb.DuckDBPyConnection, rows: duckdb.DuckDBPyRelation, own: OwnColumns | None
) -> duckdb.DuckDBPyRelation:
    """A column whose name is one of ours is called source_NAME."""
    if own is None:
        return rows
    rows = warehouse.register("exported", rows).register("own_cells", own.rows).sql(sql("deliver/with_own_cells"))
    taken = {name.casefold() for name in (*rows.columns, *ADDED_LATER)}
    columns = []
    for place, name in enumerate(own.names, start=1):
        cell = duckdb.FunctionExpression(
            "list_extract", duckdb.ColumnExpression("cells"), duckdb.ConstantExpression(place)
        )
        if name == own.author:  # Many shops store an e-mail address where a customer gave no name.
            is_address = duckdb.FunctionExpression("contains", cell, duckdb.ConstantExpression("@"))
            cell = duckdb.CaseExpression(~is_address, cell)
        while name.casefold() in taken:
            name = f"source_{name}"
        taken.add(name.casefold())
        columns.append(cell.alias(name))
    return rows.select(duckdb.StarExpression(exclude=["cells"]), *columns)


def _last_place(top: int | str) -> int:
    return min(top, EVERY_PLACE) if isinstance(top, int) else EVERY_PLACE


def _code(warehouse: duckdb.DuckDBPyConnection, language: str) -> str:
    from pipelines.sources.values.languages import code_of  # It is slow to import.

    known = [code for (code,) in warehouse.execute(sql("operate/languages")).fetchall()]
    present = f"The commonest languages of the reviews are: {', '.join(known[:LANGUAGES_LISTED]) or 'not known'}."
    code = code_of(language)
    if code is None:
        raise UserError(f"{language!r} is no language code. Give two letters of ISO 639-1, such as en. {present}")
    if code not in known:
        log.warning("No review is in the language %s, so these are the default pages. %s", code, present)
    return code


def kept_date(warehouse: duckdb.DuckDBPyConnection, wanted: date | None) -> date:
    dates = [day for (day,) in warehouse.execute(sql("operate/kept_dates")).fetchall()]
    if not dates:
        raise UserError("The warehouse holds no ranking. Run `premise rank` first.")
    if wanted and wanted not in dates:
        raise UserError(
            f"The warehouse holds no ranking of {wanted}; its dates run from {dates[0]} to {dates[-1]}. "
            f"Make it with: premise backfill --from {wanted} --to {wanted} --force"
        )
    return wanted or dates[-1]
