"""All that can be said about one review's score, or about a draft's."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.display.top_set import CRITICAL_BELOW
from model.errors import UserError
from model.explanation.dispatch import context_reasons, reasons_for
from model.explanation.of_matches import match_reasons, without_passages_of
from model.explanation.parts import Parts, parts_of
from model.explanation.points import Point, stems_of
from model.explanation.reasons import Reason, Scored
from model.explanation.scorer import Document
from model.junk.flags import Flag
from model.zero.matching import PHOTO_MATCH, Match
from pipelines.explanation.matched import Checked
from pipelines.explanation.published import Published
from pipelines.sources.values.plain.markup import plain_texts
from pipelines.sources.values.review_texts import content_of

if TYPE_CHECKING:
    from model.explanation.pairings import Pairing

FIRST_REVIEWS = 3
# What two scorings of one review on a CPU may differ by.
TOLERANCE = 1e-4


class Touch(NamedTuple):
    point: Point
    words: list[str]  # the review's that touch it


@dataclass(frozen=True)
class Explanation:
    review: dict[str, Any]  # a row of Published.reviews. A draft has no review_id
    document: Document
    reasons: list[Reason]
    parts: Parts
    pairings: "list[Pairing] | None"
    touches: list[Touch]
    match: Match
    by_photo_match: float  # what that adds to the score
    by_context: float
    flags: list[Flag]

    @property
    def total(self) -> float:
        """The score as it comes out now."""
        return self.parts.total + self.by_photo_match + self.by_context

    @property
    def unaccounted(self) -> float:
        """The published score less the sum of its parts. It is 0 unless the data changed since, or a GPU scored it."""
        rest = self.review["score"] - self.total
        return rest if abs(rest) > TOLERANCE else 0

    @property
    def untouched(self) -> list[Point]:
        """The description's points that the review does not mention, those that most reviewers discuss first."""
        return sorted((point for point, words in self.touches if not words), key=lambda point: -point.share)


def explained(published: Published, review_id: str | None) -> list[Explanation]:
    """Explains one review, or without an id the reviews that are shown first."""
    reviews = published.reviews
    chosen = reviews[:FIRST_REVIEWS] if review_id is None else reviews.filter(pc.field("review_id") == review_id)
    if not len(chosen):
        some = ", ".join(reviews["review_id"][:FIRST_REVIEWS].to_pylist())
        raise UserError(
            f"The ranking of {published.run.as_of} has no review {f'{review_id!r} ' if review_id else ''}"
            f"of the product {published.product_id}. "
            + (f"Its first are {some}." if some else "`premise draft` scores a new one.")
        )
    return [_of_published(published, review) for review in chosen.to_pylist()]


def _of_published(published: Published, review: dict[str, Any]) -> Explanation:
    document = published.document(review)
    stars = published.stars(review["rating"])
    pictured = document._replace(photos=published.photos.for_encoders(review["photos"]))
    checked = _checked(published, pictured, review["rating"])
    checked = checked._replace(flags=published.flags.get(review["review_id"], []))
    return _explanation(published, review, document, stars, checked)


def drafted(published: Published, title: str | None, text: str, rating: float | None) -> Explanation:
    """Explains a draft, cleaned as ingest would clean it. Published reviews with an equal score rank above it."""
    document = Document(*content_of(plain_texts(pa.array([title, text], pa.string()))).to_pylist())
    if not document.whole:
        raise UserError("The draft is empty. Give its text in quotes, or - to read it from stdin.")
    stars = published.stars(rating, is_new=True)
    score = float(published.scorer.scores(published.product, [document], stars[None])[0])
    checked = _checked(published, document, rating)
    score += sum(reason.contribution for reason in _match_reasons(published, checked))
    review = {"review_id": None, "score": score, "rank": _rank_of(score, published), "rating": rating}
    return _explanation(published, review, document, stars, checked)


def _rank_of(score: float, published: Published) -> int:
    return 1 + int(np.sum(published.reviews["score"].to_numpy() >= score - 1e-6))


def _checked(published: Published, document: Document, rating: float | None) -> Checked:
    if published.matcher is None:
        return Checked.unmatched()
    checked = published.matcher.checked(document, is_critical=rating is not None and rating < CRITICAL_BELOW)
    hidden = {Document(review["title"], review["text"]).text_key for review in published.hidden}
    return checked._replace(match=without_passages_of(hidden, checked.match))


def _without_hidden_photos(published: Published, match: Match) -> Match:
    """The page shows the regions that matched as crops."""
    if (photos := match.photos) is None or photos.is_with_product:
        return match
    hidden = {photo.key for review in published.hidden for photo in published.photos.for_encoders(review["photos"])}
    regions = [region for region in photos.regions if region.other_photo not in hidden]
    return match._replace(photos=photos._replace(regions=regions))


def _match_reasons(published: Published, checked: Checked) -> list[Reason]:
    scorer = published.scorer.ranker.match_scorer
    return match_reasons(checked.match, scorer.terms(checked.matches)[0].tolist()) if scorer else []


def _pairings(published: Published, document: Document) -> "list[Pairing] | None":
    if not published.model.text_settings:
        return None
    from model.explanation.pairings import pairings_of  # It loads torch, which only a ranker of tokens needs.

    return pairings_of(published.scorer, published.product, document)


def _explanation(
    published: Published, review: dict[str, Any], document: Document, stars: np.ndarray, checked: Checked
) -> Explanation:
    matched = _match_reasons(published, checked)
    scorer, product = published.scorer, published.product
    examples = scorer.examples(product, [document])
    is_rated, known = np.array([review["rating"] is not None]), published.known_of(review["review_id"])
    scored = Scored(examples, scorer.ranker.signals(examples), stars[None], is_rated, known)
    (stems,) = stems_of([document.whole])
    return Explanation(
        review,
        document,
        reasons_for(scorer.ranker, scored, [matched])[0],
        parts_of(scorer, product, document, stars, checked.told),
        _pairings(published, document),
        [Touch(point, point.touched_by(stems)) for point in published.points],
        _without_hidden_photos(published, checked.match),
        sum(reason.contribution for reason in matched if reason.reason == PHOTO_MATCH),
        sum(reason.contribution for reason in context_reasons(scorer.ranker, scored)[0]),
        checked.flags,
    )
