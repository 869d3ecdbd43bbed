"""The products, reviews and photos that the report holds for searching. Budgets keep it small."""

import json
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from flows.reports.alert_wording import worded
from flows.reports.commands import command
from flows.reports.pages.thumbnails import thumbnail
from model.text.for_messages import shortened
from pipelines.engine.engine import threads
from pipelines.warehouse.query import Rows
from pipelines.warehouse.report import Report
from pipelines.workspace.workspace import Workspace

# Together with the morning's lists, these keep the page under 10 MB.
REVIEW_BYTES = 6_500_000
OTHER_PRODUCT_BYTES = 700_000
PHOTO_BYTES = 1_300_000
MOST_PHOTOS = 400
PHOTO_PIXELS = 112
ALERTS_OF_A_PRODUCT = 20
# json.dumps would make a new one for every review.
_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def searchable(workspace: Workspace, report: Report) -> dict[str, Any]:
    """Returns what report.js reads. Products without room for a review are listed by id and title, as room allows."""
    reviews, all_products = report.reviews, report.products
    products = _products(workspace, reviews, report.morning.alerts)
    held = {product["id"] for product in products}
    others = _within(OTHER_PRODUCT_BYTES, ([*row.values()] for row in all_products if row["product_id"] not in held))
    rows = [row for product in products for row in product["reviews"]]
    # In the order of `reviews`, so that every product's first reviews get their photos first.
    addresses = list(dict.fromkeys(address for review in reviews[: len(rows)] for address in review["photos"]))
    with ThreadPoolExecutor(threads()) as pool:
        pictures = pool.map(lambda address: thumbnail(workspace, address, PHOTO_PIXELS), addresses[:MOST_PHOTOS])
    photos = _within(PHOTO_BYTES, pictures)
    numbers = {address: number for number, address in enumerate(addresses[: len(photos)]) if photos[number]}
    for row in rows:
        row[-1] = [numbers.get(address) for address in row[-1]]
    unlisted = report.product_count - len(products) - len(others)
    return {"products": products, "others": others, "unlisted": unlisted, "photos": photos}


def _products(workspace: Workspace, reviews: Rows, alerts: Rows) -> list[dict[str, Any]]:
    """Groups the reviews by product, stopping when they and their products' alerts fill REVIEW_BYTES."""
    alerts_of = defaultdict(list)
    for alert in alerts:
        alerts_of[alert["product_id"]].append(alert)
    products: dict[str, dict[str, Any]] = {}
    room = REVIEW_BYTES
    for review in reviews:
        row, product_id = _card(workspace, review), review["product_id"]
        product = products.get(product_id) or _product(review, alerts_of[product_id])
        room -= _size(row) + (0 if product_id in products else _size(product))
        if room < 0:
            break
        products.setdefault(product_id, product)["reviews"].append(row)
    return list(products.values())


def _product(review: dict[str, Any], alerts: Rows) -> dict[str, Any]:
    first = sorted(alerts, key=lambda alert: alert["kind"] != "safety")[:ALERTS_OF_A_PRODUCT]
    return {
        "id": review["product_id"],
        "title": review["product_title"] and shortened(review["product_title"], 120),
        "count": review["reviews"],
        "alerts": [worded(alert) for alert in first],
        "reviews": [],
    }


def _card(workspace: Workspace, review: dict[str, Any]) -> list[Any]:
    """Returns the arguments of `card` in report.js."""
    ids = review["product_id"], review["review_id"]
    return [
        *(review[name] for name in ("review_id", "display_rank", "rating", "posted_on", "votes", "incentivized")),
        review["title"] and shortened(review["title"], 200),
        review["text"],
        review["is_cut"],
        review["display_reason"],
        "; ".join(f"{reason} ({shortened(evidence, 240)})" for reason, evidence in review["reasons"]),
        review["flags"],
        command(workspace, "allow", ids=ids) if review["flags"] else "",
        review["photos"],
    ]


def _within(room: int, values: Iterable[Any]) -> list[Any]:
    kept = []
    for value in values:
        room -= _size(value)
        if room < 0:
            break
        kept.append(value)
    return kept


def _size(value: Any) -> int:
    """Returns a value's size in bytes as JSON within a page, where each of <>&' is escaped as six characters."""
    text = _JSON.encode(value)
    return len(text.encode()) + 5 * sum(map(text.count, "<>&'")) + 1
