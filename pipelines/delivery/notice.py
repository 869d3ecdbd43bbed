"""The notice of how reviews are checked and ordered. It says only what holds under the settings."""

from datetime import date

import duckdb

from pipelines.delivery.words import Words
from pipelines.warehouse.query import rows_of

# These rankers check no review for junk.
UNCHECKED = ("length", "random")


def notice_of(
    warehouse: duckdb.DuckDBPyConnection, as_of: date, is_balanced: bool, language: str | None, words: Words
) -> list[str]:
    """Returns its paragraphs. A sentence that the shop has emptied is left out."""
    (facts,) = rows_of(warehouse, "deliver/notice_facts", as_of=as_of)
    is_checked = facts["ranker"] not in UNCHECKED
    paragraphs: list[list[object]] = [
        ["verified" if facts["has_verified"] else "unverified", "incentivized"],
        ["spam" if is_checked else "repeats", "masked", "steered"],
        [
            "order" if is_checked else facts["ranker"],
            facts["has_votes"] and "votes",
            is_balanced and "balanced",
            language and "language",
            facts["control_sort"] and f"control_{facts['control_sort']}",
        ],
        ["mean", facts["has_variants"] and "variants"],
        ["excerpts"],
    ]
    written = (" ".join(filter(None, (words(f"notice_{key}") for key in keys if key))) for keys in paragraphs)
    return list(filter(None, written))
