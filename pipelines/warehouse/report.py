"""Reads what the report shows, from the warehouse alone."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from model.labels import SPLITS
from pipelines.warehouse.history import PastRun, history, latest
from pipelines.warehouse.query import reading
from pipelines.workspace.queries import sql

MOST_REVIEWS = 30_000
CHARACTERS = 400
RUNS = 14

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Report:
    run: PastRun
    runs: list[PastRun]
    split: str | None  # the furthest from training that has judged products
    figures: Rows
    trend: Rows
    health: Rows
    worst: Rows
    reviews: Rows  # by priority, since the page may not have room for all


def read_report(path: Path) -> Report:
    with reading(path) as warehouse:

        def rows(name: str, **values: Any) -> Rows:
            return warehouse.sql(sql(f"report/{name}"), params=values).to_arrow_table().to_pylist()

        run = latest(warehouse)
        metrics = rows("figures", run_id=run.run_id)
        worst = rows("worst", run_id=run.run_id)
        split = max((row["split"] for row in metrics), key=SPLITS.index, default=None)
        first = [row["product_id"] for row in worst]
        chosen = {"as_of": run.as_of, "first": first, "most": MOST_REVIEWS, "characters": CHARACTERS}
        shown = warehouse.sql(sql("report/reviews"), params=chosen).to_arrow_table()
        why = {}
        with suppress(duckdb.CatalogException):  # A warehouse gets the table with its next publishing.
            found = warehouse.register("shown", shown).execute(sql("report/reasons")).fetchall()
            why = {(product, review): text for product, review, text in found}
        return Report(
            run,
            sorted(history(warehouse), key=lambda past: past.as_of, reverse=True)[:RUNS],
            split,
            [row for row in metrics if row["split"] == split],
            rows("trend", split=split, as_of=run.as_of),
            rows("health", run_id=run.run_id),
            worst,
            [row | {"why": why.get((row["product_id"], row["review_id"]))} for row in shown.to_pylist()],
        )
