"""An alert in words, for the report's lists and for its view of a product."""

from typing import Any

from model.explanation.reasons import counted
from model.text.for_messages import shortened

KINDS = {"safety": "Safety", "rising": "Rising complaint"}


def worded(alert: dict[str, Any]) -> dict[str, Any]:
    count, quotes = alert["reviews"], alert["quotes"]
    remark = counted(count, "review") + (f", {len(quotes)} quoted here" if count > len(quotes) else "")
    return {
        "kind": alert["kind"],
        "name": f"{KINDS[alert['kind']]}: {shortened(alert['label'], 80)}",
        "remark": remark,
        "quotes": [[shortened(quote["quote"], 300), _source(quote)] for quote in quotes],
    }


def _source(quote: dict[str, Any]) -> str:
    parts = "new" if quote["is_new"] else None, quote["posted_on"], f"review {quote['review_id']}"
    return " · ".join(str(part) for part in parts if part)
