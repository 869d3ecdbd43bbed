"""The page of `premise report`, which each night also writes."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from flows.reports.pages.rendering import write_page
from model.metrics.evaluation import METRICS
from pipelines.warehouse.report import Report, Rows, read_report

# The reviews' share of the page, which keeps it under 10 MB whatever the catalogue.
REVIEW_BYTES = 7_000_000
FIELDS = ("review_id", "display_rank", "rank", "score", "rating", "votes", "title", "text", "why")
NAMES = {"map": "MAP", "ndcg@3": "NDCG@3", "ndcg@5": "NDCG@5", "neighbour_accuracy": "Neighbour accuracy"}
NAMES |= {"length": "longest first"}


def write_report(warehouse: Path, path: Path) -> None:
    report = read_report(warehouse)
    products = _products(report.reviews)
    write_page(
        path,
        "report.html",
        report.run.is_synthetic,
        script="report.js",
        report=report,
        names=NAMES,
        metrics=[metric for metric in METRICS if any(row["metric"] == metric for row in report.figures)],
        lines=_lines(report),
        products=products,
        shown=sum(len(product["reviews"]) for product in products),
    )


def _products(reviews: Rows) -> list[dict[str, Any]]:
    """Groups the reviews by product, stopping when they fill REVIEW_BYTES."""
    products: dict[str, dict[str, Any]] = {}
    room = REVIEW_BYTES
    for review in reviews:
        row = [review[field] for field in FIELDS]
        product_id = review["product_id"]
        new = {"id": product_id, "title": review["product_title"], "count": review["reviews"], "reviews": []}
        room -= _size(row)
        if product_id not in products:
            room -= _size(new)
        if room < 0:
            break
        products.setdefault(product_id, new)["reviews"].append(row)
    return list(products.values())


def _size(value: Any) -> int:
    """Returns a value's size in bytes as JSON within a page, where each of <>&' is escaped as six characters."""
    text = json.dumps(value, ensure_ascii=False)
    return len(text.encode()) + 5 * sum(map(text.count, "<>&'"))


def _lines(report: Report) -> dict[str, dict[str, Rows]]:
    """Groups the trend by metric, then by baseline. The rankers that were used make one line, named `used`."""
    lines: dict[str, dict[str, Rows]] = defaultdict(lambda: defaultdict(list))
    for row in report.trend:
        line = "used" if row["is_used"] else row["ranker"]
        lines[row["metric"]][line].append(row)
    return lines
