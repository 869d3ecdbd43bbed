"""An explanation in words, as both the terminal and the page give it."""

from typing import Any, NamedTuple

import pyarrow.compute as pc

from model.explanation.place import Page, why_there
from model.explanation.points import stems_of
from model.explanation.reasons import Reason
from model.explanation.rounding import rounded_to_add_up
from model.text.for_messages import listed, shortened
from pipelines.explanation.explaining import Explanation
from pipelines.explanation.published import Published

MAIN_REASONS = 4
# A main reason adds or takes at least this share of what the strongest one does.
LEAST_SHARE = 0.05
TOPICS_SUGGESTED = 4
POINTS_SUGGESTED = 2
# A point of the description is suggested only if this share of the product's reviews touch it.
LEAST_INTEREST = 0.05
# At this cosine, a passage speaks of a point of the description in other words.
SAME_POINT = 0.5
# What a reason means, where it has no evidence of its own.
MEANINGS = {
    "style": "its punctuation, capitals and digits",
    "wording": "its choice of words as a whole",
    "stars": "the product's mean rating",
    "topic": "the general meaning of its words",
    "matching": "how the network matches it with the product",
    "network": "the network's score, which cannot be taken apart",
    "too short to match": "it has fewer matches than the network expects",
}


class Line(NamedTuple):
    """A line of a sum. `shown` is rounded so that the lines add up to the score as it is shown."""

    name: str
    evidence: str
    value: float
    shown: float = 0


def headline(published: Published, explanation: Explanation) -> str:
    review = explanation.review
    if review["review_id"] is None:
        return f"The draft would rank {review['rank']} of {len(published.reviews) + 1:,} by its score."
    return why_there(review, explanation.flags, _page_around(review, published))


def _page_around(review: dict[str, Any], published: Published) -> Page:
    reviews = published.reviews
    above = reviews.filter(pc.field("rank") < review["rank"]).select(["review_id", "is_hidden"]).to_pylist()
    held_back = sum(other["is_hidden"] or other["review_id"] in published.flags for other in above)
    has = {
        "votes": bool(pc.max(reviews["votes"]).as_py()),
        "stars": reviews["rating"].null_count < len(reviews),
        "age": reviews["posted_at"].null_count < len(reviews),
    }
    is_shared = pc.max(reviews["display_rank"]).as_py() > len(reviews)
    return Page(len(reviews), held_back, published.is_control, is_shared, [name for name in has if has[name]])


def main_reasons(explanation: Explanation) -> list[Reason]:
    """Returns the few reasons that move the score most, of those that have evidence to show."""
    reasons = sorted((one for one in explanation.reasons[1:] if one.evidence), key=lambda one: -abs(one.contribution))
    main = [one for one in reasons if abs(one.contribution) >= LEAST_SHARE * abs(reasons[0].contribution)]
    return sorted(main[:MAIN_REASONS], key=lambda one: -one.contribution)


def advice(published: Published, explanation: Explanation) -> list[str]:
    """Returns what the writer of a draft could do, the most pressing first."""
    found = [
        f"As it is, it would be flagged as {flag.flag.replace('_', ' ')} and shown last. {flag.evidence}"
        for flag in explanation.flags
    ]
    (said,) = stems_of([explanation.document.whole])
    raised = published.matcher.topics_raised(explanation.document, published.quotes) if published.matcher else set()
    unsaid = [
        label
        for label, stems in zip(published.topics, stems_of(published.topics), strict=True)
        if label not in raised
        and not said.keys() & stems
        and label.casefold() not in explanation.document.whole.casefold()
    ]
    if unsaid:
        found.append(f"Add what you found about {listed(unsaid[:TOPICS_SUGGESTED])}, which other reviewers discuss.")
    # A description is partly advertising, so it is the second choice.
    sources = (one.with_description for one in explanation.match.passages)
    met = [source.passage for source in sources if source and source.cosine >= SAME_POINT]
    points = [point for point in explanation.untouched if point.share >= LEAST_INTEREST and not unsaid]
    points = [point for point in points if not any(passage in point.text for passage in met)]
    found += [f"Say whether this claim holds: “{shortened(point.text, 120)}”" for point in points[:POINTS_SUGGESTED]]
    if not unsaid and not points:
        found.append("Add anything that you have seen for yourself: how long you used it, and what worked or failed.")
    credit = "" if published.credits_photos else ", although it adds nothing to the score here"
    found.append(f"A photo of your own would help shoppers{credit}.")
    if published.scorer.statistics:
        found.append("Do not pad it. Repeats and filler add nothing, and will be flagged.")
    else:
        found.append("Do not pad it. Shoppers skip a review that repeats itself.")
    return found


def lines_by_reason(explanation: Explanation) -> list[Line]:
    base, *reasons = explanation.reasons
    lines = [Line(one.reason, one.evidence or MEANINGS.get(one.reason, ""), one.contribution) for one in reasons]
    return _adding_up([*lines, Line("base", "what every review starts from", base.contribution)], explanation)


def lines_by_part(explanation: Explanation) -> list[Line]:
    parts = explanation.parts
    lines = []
    unworded = []  # such as a row of full stops
    for passage, share in parts.passages:
        if share and any(map(str.isalnum, passage.text)):
            lines.append(Line(shortened(passage.text, 110), "", share.added))
        elif share:
            unworded.append(share.added)
    if unworded:
        lines.append(Line("Marks and symbols", "", sum(unworded)))
    lines += [Line(f"Photo {number}", "", share.added) for number, share in enumerate(parts.photos, 1)]
    if parts.stars.added:
        lines.append(Line("Its stars", "", parts.stars.added))
    if explanation.by_photo_match:
        lines.append(Line("Its photos' match with the product", "", explanation.by_photo_match))
    if explanation.by_context:
        lines.append(Line("What is known of it besides its content", "", explanation.by_context))
    return _adding_up([*lines, Line("An empty review of this product", "", parts.base)], explanation)


def _adding_up(lines: list[Line], explanation: Explanation) -> list[Line]:
    if explanation.unaccounted:
        lines.append(Line("not accounted for", "rounding, or a change since the ranking", explanation.unaccounted))
    shown = rounded_to_add_up([line.value for line in lines], explanation.review["score"])
    return [line._replace(shown=value) for line, value in zip(lines, shown, strict=True)]
