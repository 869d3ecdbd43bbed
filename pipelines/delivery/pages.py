"""Whole pages: every place, with the summary, topics and highlights. Tables, folders and `premise page` start here."""

import json
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa

from model.display.settings import MAIN_TOPICS
from model.junk.flags import JUNK
from model.junk.profanity import has_profanity
from pipelines.delivery.places import OwnColumns, keep_places, places_of, with_own_columns
from pipelines.sources.values.languages import code_of
from pipelines.warehouse.query import run_with
from pipelines.workspace.queries import sql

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
    run_with(warehouse, "deliver/keep_whole_pages", chosen=rows)
    keep_places(warehouse, warehouse.table("whole_pages"), top)
    warehouse.execute(sql("deliver/page_topics"), {"language": language and code_of(language), "topics": MAIN_TOPICS})
    warehouse.execute(sql("deliver/page_parts"))
    warehouse.execute(sql("deliver/page_contents"))


def read_pages(warehouse: duckdb.DuckDBPyConnection, products: list[str]) -> Iterator[Page]:
    """The connection can run nothing else until the last is read. A passage that swears stands for no topic."""
    wanted = pa.table({"product_id": pa.array(products, pa.string())})
    quotes, languages = run_with(warehouse, "deliver/wanted_quotes", wanted_pages=wanted).to_arrow_table().columns
    swearing = set(quotes.filter(has_profanity(quotes.combine_chunks(), languages.combine_chunks())).to_pylist())
    result = warehouse.execute(sql("deliver/wanted_contents"))
    for _, rows in groupby(iter(result.fetchone, None), itemgetter(0)):
        head, *reviews = (json.loads(content) for _, content in rows)
        for review in reviews:
            review["topic_quotes"] = {key: said for key, said in review["topic_quotes"].items() if said not in swearing}
        yield Page(head, reviews)
