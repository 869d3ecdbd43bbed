"""Reads what the latest night asks of a merchandiser: alerts, new flags, and the pages that changed."""

from dataclasses import dataclass
from datetime import date

import duckdb

from pipelines.warehouse.history import PastRun
from pipelines.warehouse.query import Rows, example, rows_of

MOST_LISTED = 50
# Of each kind, new or standing. Those beyond MOST_LISTED are shown only with their products' reviews.
MOST_ALERTS = 10_000
QUOTES = 3
FLAGGED_CHARACTERS = 3_000


@dataclass(frozen=True)
class Listing:
    rows: Rows
    total: int


@dataclass(frozen=True)
class Morning:
    previous: date | None  # the night before the latest
    alerts: Rows
    new_alerts: Listing
    standing_alerts: Listing
    new_flags: Listing  # of reviews
    older_flags: int
    changed_pages: Listing | None  # None if there are no earlier pages to compare with

    @property
    def product_ids(self) -> list[str]:
        listings = self.new_alerts, self.new_flags, self.changed_pages, self.standing_alerts
        return [row["product_id"] for listing in listings if listing for row in listing.rows]


def read_morning(warehouse: duckdb.DuckDBPyConnection, run: PastRun, runs: list[PastRun]) -> Morning:
    previous = max((past.as_of for past in runs if past.as_of < run.as_of and not past.is_backfill), default=None)
    (counts,) = rows_of(warehouse, "report/morning_counts", previous=previous)
    alerts = rows_of(warehouse, "report/alerts", most=MOST_ALERTS, quotes=QUOTES)
    new_flags = _first_of(warehouse, "new_flags", characters=FLAGGED_CHARACTERS)
    return Morning(
        previous,
        alerts,
        _first_alerts([alert for alert in alerts if alert["is_new"]]),
        _first_alerts([alert for alert in alerts if not alert["is_new"]]),
        new_flags,
        counts["flagged"] - new_flags.total,
        _first_of(warehouse, "changed_pages") if counts["is_previous_kept"] else None,
    )


def _first_alerts(alerts: Rows) -> Listing:
    """Each kind has a cap of its own, so that many hazards do not crowd out every rise."""
    total = sum({alert["kind"]: alert["alike"] for alert in alerts}.values())
    return Listing([alert for alert in alerts if alert["turn"] <= MOST_LISTED], total)


def _first_of(warehouse: duckdb.DuckDBPyConnection, name: str, **values: int) -> Listing:
    """The report's query reads the example of the same name, to which the page points for the rest."""
    warehouse.register(name, warehouse.sql(example(name)))
    rows = rows_of(warehouse, f"report/{name}", most=MOST_LISTED, **values)
    return Listing(rows, rows[0]["total"] if rows else 0)
