"""Whole pages: every place, with the summary, topics and highlights. Tables, folders and `premise page` start here."""

import json
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from model.display.settings import MAIN_TOPICS
from model.junk.flags import JUNK
from model.junk.unfit import EXPLICIT, are_unfit
from model.text.patterns import matches
from pipelines.delivery.places import OwnColumns, keep_places, places_of, with_own_columns
from pipelines.sources.values.languages import code_of
from pipelines.workspace.queries import sql

# DuckDB runs out of memory in sorting the contents of a million.
REVIEWS_AT_ONCE = 100_000
TEXTS_AT_ONCE = 20_000

Review = dict[str, Any]


class Page(NamedTuple):
    head: dict[str, Any]  # product_id, title, arm, summary, topics and highlights
    reviews: list[Review]  # all of them, in order


def keep_pages(
    warehouse: duckdb.DuckDBPyConnection,
    as_of: date,
    top: int | str,
    language: str | None,
    own: OwnColumns | None = None,
    products: list[str] | None = None,
) -> None:
    """Makes the temporary tables of sql/deliver/page_*.sql, and `places` of the first `top` places."""
    rows = with_own_columns(warehouse, places_of(warehouse, as_of, "all", language, products, JUNK), own)
    warehouse.register("chosen", rows).execute(sql("deliver/keep_whole_pages"))
    keep_places(warehouse, warehouse.table("whole_pages"), top)
    warehouse.execute(sql("deliver/page_topics"), {"language": language and code_of(language), "topics": MAIN_TOPICS})
    warehouse.execute(sql("deliver/page_parts"))
    warehouse.execute(sql("deliver/page_contents"))


def read_pages(warehouse: duckdb.DuckDBPyConnection, products: list[str]) -> Iterator[Page]:
    """The connection can run nothing else until the last is read."""
    chosen = {"products": products, "reviews": REVIEWS_AT_ONCE}
    for (lot,) in warehouse.execute(sql("deliver/lots_of_pages"), chosen).fetchall():
        yield from _read_lot(warehouse, lot)


def _read_lot(warehouse: duckdb.DuckDBPyConnection, products: list[str]) -> Iterator[Page]:
    warehouse.register("wanted_pages", pa.table({"product_id": pa.array(products, pa.string())}))
    unquotable = _unquotable(warehouse)
    result = warehouse.execute(sql("deliver/wanted_contents"))
    for product_id, rows in groupby(iter(result.fetchone, None), itemgetter(0)):
        head, *reviews = (json.loads(content) for _, content in rows)
        for review in reviews:
            if (product_id, review["display_rank"]) in unquotable:
                review["topic_quotes"] = {}
        yield Page(head, reviews)


def _unquotable(warehouse: duckdb.DuckDBPyConnection) -> set[tuple[str, int]]:
    """Returns the places whose reviews swear, warn of spoilers or the like. Only their excerpts are known to be fit."""
    found: set[tuple[str, int]] = set()
    for rows in warehouse.sql(sql("deliver/shortened_texts")).to_arrow_reader(TEXTS_AT_ONCE):
        texts = rows["text"]
        unfit = rows.filter(are_unfit(texts, np.arange(len(rows)), rows["language"]) | matches(texts, EXPLICIT))
        found.update(zip(unfit["product_id"].to_pylist(), unfit["display_rank"].to_pylist(), strict=True))
    return found
