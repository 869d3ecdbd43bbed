"""All that can be said about one review's score, or about a draft's."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.errors import UserError
from model.explanation.dispatch import reasons_for
from model.explanation.pairings import Pairing, pairings_of
from model.explanation.parts import Parts, parts_of
from model.explanation.points import Point, stems_of
from model.explanation.reasons import Reason, Scored
from model.explanation.scorer import Document
from pipelines.explanation.published import Published
from pipelines.sources.markup import plain_texts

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
    pairings: list[Pairing] | None
    touches: list[Touch]

    @property
    def unaccounted(self) -> float:
        """The published score less the sum of its parts. It is 0 unless the data changed since, or a GPU scored it."""
        rest = self.review["score"] - self.parts.total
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
    return [
        _explanation(published, review, published.document(review), published.stars(review["rating"]))
        for review in chosen.to_pylist()
    ]


def drafted(published: Published, title: str | None, text: str, rating: float | None) -> Explanation:
    """Explains a draft, cleaned as ingest would clean it. Published reviews with an equal score rank above it."""
    document = Document(*plain_texts(pa.array([title, text], pa.string())).to_pylist())
    if not document.whole:
        raise UserError("The draft is empty. Give its text in quotes, or - to read it from stdin.")
    stars = published.stars(rating, is_new=True)
    score = float(published.scorer.scores(published.product, [document], stars[None])[0])
    rank = 1 + int(np.sum(published.reviews["score"].to_numpy() >= score - 1e-6))
    return _explanation(published, {"review_id": None, "score": score, "rank": rank, "rating": rating}, document, stars)


def _explanation(published: Published, review: dict[str, Any], document: Document, stars: np.ndarray) -> Explanation:
    scorer, product = published.scorer, published.product
    examples = scorer.examples(product, [document])
    scored = Scored(examples, scorer.ranker.signals(examples), stars[None], np.array([review["rating"] is not None]))
    (stems,) = stems_of([document.whole])
    return Explanation(
        review,
        document,
        reasons_for(scorer.ranker, scored)[0],
        parts_of(scorer, product, document, stars),
        pairings_of(scorer, product, document),
        [Touch(point, point.touched_by(stems)) for point in published.points],
    )
