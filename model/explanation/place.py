"""One sentence on why a review has its place. The score is only one of the things that decide it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from model.display.control import CONTROL_REASON
from model.explanation.reasons import counted
from model.junk.flags import Flag
from model.text.for_messages import listed


class Page(NamedTuple):
    """What a review's place depends on besides the review."""

    reviews: int  # of its product
    held_back_above: int  # the flagged and hidden reviews with a better score
    is_control: bool
    is_shared: bool  # with variants
    knows: list[str]  # which of votes, stars and age the product's reviews have


def why_there(review: Mapping[str, Any], flags: Sequence[Flag], page: Page) -> str:
    """`review` has the columns of top_reviews, and is_hidden."""
    if review["is_hidden"]:
        return "This review is not shown, because the shop has hidden it."
    opening = f"This review is shown at place {review['display_rank']}"
    reason = review["display_reason"]
    by_score = f"its score alone ranks {review['rank']} of {page.reviews:,}"
    if reason == "pinned":
        return f"{opening} because the shop has pinned it there; {by_score}."
    if page.is_control:
        return f"{opening} because its product is in the control, which keeps {CONTROL_REASON}; {by_score}."
    if flags:
        names = listed([flag.flag.replace("_", " ") for flag in flags])
        return f"{opening} because it is flagged as {names}, and flagged reviews come after all the others."
    return f"{opening} because {_on_top(review, page) if reason else _further_down(review, page)}."


def _on_top(review: Mapping[str, Any], page: Page) -> str:
    phrases = review["display_reason"].split("; ")
    clauses = listed([_clause(phrase) for phrase in phrases])
    is_lifted = page.is_shared or review["rank"] - page.held_back_above > review["display_rank"]
    ranked = f"ranks {review['rank']} of {page.reviews:,}"
    return f"{clauses}; its score alone {ranked}" if is_lifted else f"its score {ranked}; besides, {clauses}"


def _further_down(review: Mapping[str, Any], page: Page) -> str:
    score = f"its score ranks {review['rank']} of {page.reviews:,}"
    votes = review["votes"] or 0
    moved_down = review["display_rank"] - (review["rank"] - page.held_back_above)
    if (review["down_votes"] or 0) > votes and moved_down > 0:
        return f"more shoppers voted it unhelpful than helpful; {score}"
    if page.is_shared:
        return f"{score} for this product, and the page also has the reviews of its variants"
    if page.held_back_above:
        score += f", with {counted(page.held_back_above, 'flagged or hidden review')} above it left aside"
    if moved_down < 0 and votes:
        return f"{score}, and it has {counted(votes, 'helpful vote')}"
    if moved_down:
        return f"{score}, and the page also weighs {listed([*page.knows, 'length', 'topics'])}"
    return score


def _clause(phrase: str) -> str:
    """Turns one of the phrases of model/display/place_reasons.py into a clause."""
    if phrase.startswith(("speaks", "covers")):
        return f"it {phrase}"
    if phrase.endswith("helpful votes"):
        return f"it has {phrase}"
    return f"it is {phrase}"
