"""One sentence on why a review has its place. The score is only one of the things that decide it."""

from collections.abc import Mapping, Sequence
from typing import Any

from model.display.control import CONTROL_REASON
from model.display.top_set import PLACES
from model.explanation.reasons import counted
from model.junk.flags import Flag
from model.text import listed


def why_there(review: Mapping[str, Any], flags: Sequence[Flag], reviews: int, is_control: bool) -> str:
    """`review` has the columns of top_reviews, and is_hidden. `reviews` counts those of its product."""
    if review["is_hidden"]:
        return "This review is not shown, because the shop has hidden it."
    place, rank, reason = review["display_rank"], review["rank"], review["display_reason"]
    opening = f"This review is shown at place {place}"
    by_score = f"its score alone ranks {rank} of {reviews:,}"
    if reason == "pinned":
        return f"{opening} because the shop has pinned it there; {by_score}."
    if is_control:
        return f"{opening} because its product is in the control, which keeps {CONTROL_REASON}; {by_score}."
    if flags:
        names = listed([flag.flag.replace("_", " ") for flag in flags])
        return f"{opening} because it is flagged as {names}, and flagged reviews come after all the others."
    if reason:
        clauses = listed([_clause(phrase) for phrase in reason.split("; ")])
        return f"{opening} because {clauses}." if "by score" in reason else f"{opening} because {clauses}; {by_score}."
    score = f"its score ranks {rank} of {reviews:,}"
    votes = review["votes"] or 0
    if (review["down_votes"] or 0) > votes and place > rank:
        return f"{opening} because more shoppers voted it unhelpful than helpful; {by_score}."
    if place < rank and votes:
        return f"{opening} because {score} and it has {counted(votes, 'helpful vote')}."
    if rank <= PLACES < place:
        return f"{opening}, although {score}, because the first {PLACES} are also chosen by votes, stars and topics."
    if place > rank:
        return f"{opening} because {score}, and others pass it by their votes, stars or age."
    return f"{opening} because {score}."


def _clause(phrase: str) -> str:
    """Turns one of the phrases of model/display/place_reasons.py into a clause."""
    if phrase.startswith("speaks"):
        return f"it {phrase}"
    if phrase.endswith("helpful votes"):
        return f"it has {phrase}"
    if phrase.startswith("the best account"):
        return f"it gives {phrase}"
    return f"it is {phrase}"
