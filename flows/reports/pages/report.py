"""The page of `premise report`, which each night also writes."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from flows.reports.alert_wording import worded
from flows.reports.commands import command
from flows.reports.pages.rendering import write_page
from flows.reports.pages.report_products import searchable
from flows.reports.pages.thumbnails import pictures_of
from flows.reports.verdicts import HEADLINE, NAMES, health_of, quality_of, standing_of
from flows.runtime.last_failure import Failure
from flows.settings.settings import Settings
from model.display.control import SORT_NAMES, ShopSort
from model.errors import UserError
from model.keys import fingerprint
from model.metrics.evaluation import METRICS
from model.text.for_messages import shortened
from pipelines.storefront.outcomes import Outcomes, read_outcomes
from pipelines.storefront.trial import read_trial
from pipelines.storefront.versus import Versus, compare_sorts, open_pages, sampled_products
from pipelines.warehouse.history import fresh_at, latest
from pipelines.warehouse.memory import bound_memory
from pipelines.warehouse.query import Rows, reading
from pipelines.warehouse.report import Report, read_report
from pipelines.workspace.database import cursor_of
from pipelines.workspace.stamps import stamp_of
from pipelines.workspace.workspace import Workspace

# The pages of a larger catalogue are compared on a sample of its products.
COMPARED_REVIEWS = 200_000
FLAGGED_PHOTO_PIXELS = 160


def write_report(workspace: Workspace, settings: Settings, failure: Failure | None, path: Path | None = None) -> None:
    """`failure` is that of the last run, if it failed."""
    basis = _basis_of(workspace, settings, failure)
    outcomes, outcomes_problem = _outcomes(workspace, settings)
    with TemporaryDirectory() as scratch, reading(workspace.warehouse) as warehouse, ThreadPoolExecutor(1) as thread:
        bound_memory(warehouse)
        warehouse.execute("SET temp_directory = ?", [scratch])
        comparing = thread.submit(_sorts, cursor_of(warehouse))
        report = read_report(warehouse)
        trial = read_trial(warehouse, report.runs, outcomes)
        held = searchable(workspace, report)
        sorts = comparing.result()
    hours = settings.schedule.overdue_hours
    metrics = [metric for metric in METRICS if any(row["metric"] == metric for row in report.figures)]
    write_page(
        path or workspace.report,
        "report.html",
        report.run.is_synthetic,
        script="report.js",
        basis=basis,
        report=report,
        health=health_of(report, failure, hours),
        quality=quality_of(report),
        overdue_at=(fresh_at(report.runs) + timedelta(hours=min(hours, 1e6))).replace(tzinfo=UTC),
        sorts={SORT_NAMES[sort]: versus for sort, versus in sorts.items() if versus.products and versus.is_possible},
        is_sample=report.run.reviews_ranked > COMPARED_REVIEWS,
        trial=trial,
        outcomes_problem=outcomes_problem,
        names=NAMES | {"length": SORT_NAMES["longest"]},
        metrics=sorted(metrics, key=lambda metric: metric != HEADLINE),
        lines=_lines(report),
        held=held,
        standing_of=standing_of,
        worded=worded,
        shortened=shortened,
        command=partial(command, workspace),
        pictures_of=partial(pictures_of, workspace, pixels=FLAGGED_PHOTO_PIXELS, most=2),
    )


def is_up_to_date(workspace: Workspace, settings: Settings, failure: Failure | None) -> bool:
    return _basis_of(workspace, settings, failure).encode() in workspace.report.read_bytes()


def _basis_of(workspace: Workspace, settings: Settings, failure: Failure | None) -> str:
    """Returns a hash of what the report is made of."""
    files = workspace.warehouse, *([workspace.local(settings.control.outcomes)] if settings.control.outcomes else [])
    stamps = [stamp_of(file) for file in files if file.exists()]
    return fingerprint(stamps, repr(failure), settings.schedule.overdue_hours)


def _sorts(warehouse: duckdb.DuckDBPyConnection) -> dict[ShopSort, Versus]:
    with warehouse:
        open_pages(warehouse, latest(warehouse), sampled_products(warehouse, COMPARED_REVIEWS))
        return compare_sorts(warehouse)


def _outcomes(workspace: Workspace, settings: Settings) -> tuple[Outcomes | None, str | None]:
    """A fault in the shop's file of outcomes is shown in its place, and costs the rest of the report nothing."""
    try:
        return read_outcomes(workspace.local(settings.control.outcomes)) if settings.control.outcomes else None, None
    except UserError as error:
        return None, str(error)


def _lines(report: Report) -> dict[str, dict[str, Rows]]:
    """Groups the trend by metric, then by baseline. The rankers that were used make one line, named `used`."""
    lines: dict[str, dict[str, Rows]] = defaultdict(lambda: defaultdict(list))
    for row in report.trend:
        line = "used" if row["is_used"] else row["ranker"]
        lines[row["metric"]][line].append(row)
    return lines
