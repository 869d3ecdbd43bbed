"""A document as HTML: the fragment that a shop includes, and the pages that it links to. Everything is escaped."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from model.keys import fingerprint
from pipelines.delivery.document import author_of, excerpt_of, is_folded, stars_of, wanted_among
from pipelines.delivery.pages import Review
from pipelines.delivery.words import Words

FOLDER = Path(__file__).with_name("templates")
# A shop's template engine, such as Liquid, Twig, Blade or Vue, would run what follows such a brace in a review.
TEMPLATE_TAG = re.compile(r"\{(?:(?=[{%#$!])|(?<=[$#]\{))")


class _Templates(Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Jinja tries an attribute before a key, which is slow for so many reviews."""
        return obj[attribute] if type(obj) is dict and attribute in obj else super().getattr(obj, attribute)


TEMPLATES = _Templates(
    loader=FileSystemLoader(FOLDER),
    auto_reload=False,
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals |= {one.__name__: one for one in (author_of, excerpt_of, fingerprint, is_folded, stars_of)}
FILTERED_TOPICS = 8


@dataclass(frozen=True)
class Look:
    """What the fragments of one destination share."""

    words: Words
    author: str
    notice_url: str
    picture: Callable[[str], tuple[str, str | None]]  # a photo's URL as it is shown, and that of a larger one

    def fragment(
        self, document: dict[str, Any], next_url: str | None = None, remark: Callable[[Review], Markup] | None = None
    ) -> Markup:
        """It offers only filters that find something, and holds only those `more_reviews` that can be reached."""
        first, more = document["reviews"], document["more_reviews"]
        raised = {topic_id for review in (*first, *more) for topic_id in review["topic_ids"]}
        topics = [topic for topic in document["topics"] if topic["topic_id"] in raised and topic["reviews"] > 1]
        topics = topics[:FILTERED_TOPICS]
        ratings = sorted(set(filter(None, map(stars_of, (*first, *more)))), reverse=True)
        ratings = ratings if len(ratings) > 1 else []
        quoted = {
            one["review_id"]: one for one in (*first, *more) if one["review_product_id"] == document["product_id"]
        }
        reached = {review["display_rank"] for review in wanted_among([*first, *more], document | {"topics": topics})}
        page = TEMPLATES.get_template("fragment.html").render(
            look=self,
            document=document,
            reviews=first + [review for review in more if review["display_rank"] in reached],
            topics=topics,
            ratings=ratings,
            filters=[f"t{number}" for number in range(1, len(topics) + 1)] + [f"s{stars}" for stars in ratings],
            quoted=quoted,
            next_url=next_url,
            remark=remark,
        )
        return Markup(TEMPLATE_TAG.sub("&#123;", page))

    def later_page(self, head: dict[str, Any], number: int, reviews: list[Review], next_url: str | None) -> str:
        values = {"document": head, "number": number, "reviews": reviews, "next_url": next_url}
        return TEMPLATES.get_template("later_page.html").render(look=self, **values)

    def notice(self, paragraphs: list[str]) -> str:
        return TEMPLATES.get_template("notice.html").render(look=self, paragraphs=paragraphs)
