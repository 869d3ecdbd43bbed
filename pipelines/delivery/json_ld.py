"""A page as a schema.org Product, with the properties that Google asks of review snippets. None is made up."""

import re
from typing import Any

from pipelines.delivery.pages import Review

SCALE = {"bestRating": 5, "worstRating": 1}
# A shop prints this inside a script element, which such a bracket could end or hold open.
MARKUP = re.compile(r"<(?=[/!a-z])", re.IGNORECASE)


def json_ld_of(head: dict[str, Any], reviews: list[tuple[Review, str | None]]) -> dict[str, Any]:
    """Each review comes with its writer's name, if that is known."""
    summary = head["summary"]
    counts = {"ratingCount": sum(summary["stars"].values()), "reviewCount": summary["reviews"]}
    return _thing(
        "Product",
        **{"@context": "https://schema.org"},
        name=head["title"] or head["product_id"],
        productID=head["product_id"],
        aggregateRating=_rating("AggregateRating", summary["mean_rating"], **counts),
        review=[_review(*one) for one in reviews],
    )


def _review(review: Review, author: str | None) -> dict[str, Any]:
    return _thing(
        "Review",
        author=author and _thing("Person", name=author),
        datePublished=review["posted_at"] and review["posted_at"][:10],
        name=review["title"],
        reviewBody=review["text"],
        inLanguage=review["language"],
        reviewRating=_rating("Rating", review["rating"]),
    )


def _rating(kind: str, value: float | None, **counts: int) -> dict[str, Any] | None:
    return None if value is None else _thing(kind, ratingValue=max(1, round(value, 2)), **SCALE, **counts)


def _thing(kind: str, **values: Any) -> dict[str, Any]:
    known = {key: value for key, value in values.items() if value}
    return {"@type": kind} | {
        key: MARKUP.sub("&lt;", one) if isinstance(one, str) else one for key, one in known.items()
    }
