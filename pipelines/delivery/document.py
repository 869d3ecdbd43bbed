"""A product's document: all that its page needs, chosen from all of its reviews."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from model.junk.flags import JUNK
from pipelines.delivery.gallery import Photos, gallery_of
from pipelines.delivery.json_ld import json_ld_of
from pipelines.delivery.pages import Page, Review

BEST_FEW = 3
LONGEST_NAME = 99  # Google takes no longer one.


def document_of(page: Page, top: int | str, photos: Photos, author: str) -> dict[str, Any]:
    """`author` is the key under which a review may have its writer's name."""
    first = page.reviews[:top] if isinstance(top, int) else page.reviews
    wanted = {review["display_rank"] for review in wanted_among(page.reviews, page.head)}
    more = [review for review in page.reviews[len(first) :] if review["display_rank"] in wanted]
    named = [(review, author_of(review, author)) for review in first if not is_folded(review)]
    return page.head | {
        "reviews": [with_photos(review, photos) for review in first],
        "more_reviews": [with_photos(review, photos) for review in more],
        "gallery": gallery_of(page.reviews, photos),
        "json_ld": json_ld_of(page.head, named),
    }


def with_photos(review: Review, photos: Photos) -> Review:
    """A flagged review gets none, since its photo may be the advert, or show the personal detail."""
    addresses = [] if review["flags"] else review["photos"]
    return review | {"photos": list(dict.fromkeys(filter(None, map(photos.delivered, addresses))))}


def excerpt_of(review: Review) -> str:
    """Returns what stands under the title. It is empty if nothing may be quoted, such as of a spoiler."""
    return (review["text"] and review["excerpt"]) or ""


def is_folded(review: Review) -> bool:
    return not set(JUNK).isdisjoint(review["flags"]) and review["display_reason"] != "pinned"


def stars_of(review: Review) -> int | None:
    """Rounds as the summary does."""
    return None if review["rating"] is None else min(5, max(1, int(review["rating"] + 0.5)))


def author_of(review: Review, key: str) -> str | None:
    return " ".join(str(review.get(key) or "").split())[:LONGEST_NAME] or None


def wanted_among(reviews: list[Review], head: dict[str, Any]) -> Iterator[Review]:
    """Yields the reviews that highlights quote, and the first few of each topic and each rating."""
    quoted = {(head["product_id"], one["review_id"]) for one in head["highlights"]}
    yield from (review for review in reviews if (review["review_product_id"], review["review_id"]) in quoted)
    sound = [review for review in reviews if not is_folded(review)]
    for topic in head["topics"]:
        yield from islice((review for review in sound if topic["topic_id"] in review["topic_ids"]), BEST_FEW)
    for stars in range(1, 6):
        yield from islice((review for review in sound if stars_of(review) == stars), BEST_FEW)
