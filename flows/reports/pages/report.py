"""The page of `premise report`, which each night also writes."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from flows.reports.pages.rendering import write_page
from model.metrics.evaluation import METRICS
from pipelines.warehouse.report import Report, Rows, read_report

# For the reviews, so that the page stays under 10 MB whatever the catalogue.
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
    products: dict[str, dict[str, Any]] = {}
    room = REVIEW_BYTES
    for review in reviews:
        row, product_id = [review[field] for field in FIELDS], review["product_id"]
        new = {"id": product_id, "title": review["product_title"], "count": review["reviews"], "reviews": []}
        room -= _size(row) + (0 if product_id in products else _size(new))
        if room < 0:
            break
        products.setdefault(product_id, new)["reviews"].append(row)
    return list(products.values())


def _size(value: Any) -> int:
    """Within a page, JSON spells four characters with six."""
    text = json.dumps(value, ensure_ascii=False)
    return len(text.encode()) + 5 * sum(map(text.count, "<>&'"))


def _lines(report: Report) -> dict[str, dict[str, Rows]]:
    """By metric, then by baseline. The rankers that were used make one line, under the name `used`."""
    lines: dict[str, dict[str, Rows]] = defaultdict(lambda: defaultdict(list))
    for row in report.trend:
        lines[row["metric"]]["used" if row["is_used"] else row["ranker"]].append(row)
    return lines
