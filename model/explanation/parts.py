"""What each sentence, each photo and the stars add to a score, found by scoring the review without some of them."""

from typing import NamedTuple

import numpy as np

from model.examples import Matches
from model.explanation.scorer import Document, Scorer
from model.explanation.shapley import ORDERS, shapley
from model.explanation.token_places import passage_of_tokens
from model.progress import Progress
from model.text.passages import Passage, joined, passages_to_explain
from model.zero.matching import matches_of
from model.zero.telling import Telling

# Bounds the memory that the variants of a huge review take.
CHARACTERS_AT_ONCE = 2_000_000
# Bounds the time. A review of more than about 4,000 characters is explained with fewer orders of its parts.
CHARACTERS_IN_ALL = 5_000_000


class Share(NamedTuple):
    added: float
    without: float  # the score, if this alone is left out


class Told(NamedTuple):
    """What a review's passages were read as."""

    telling: Telling
    starts: np.ndarray  # in bytes
    content_size: int

    def matches(self, passages: list[Passage], cases: np.ndarray) -> Matches:
        """Returns those of the text for each case, which marks those of the `passages` that are kept."""
        sizes = np.array([len((passage.text + passage.space).encode()) for passage in passages], int)
        owners, rows = np.nonzero(cases[:, np.searchsorted(np.cumsum(sizes), self.starts, "right")])
        content_sizes = self.content_size * (cases @ sizes) / max(1, sizes.sum())
        return matches_of(self.telling.take(rows)._replace(owners=owners), content_sizes)


class Parts(NamedTuple):
    base: float  # the score of an empty review with the product's mean stars
    passages: list[tuple[Passage, Share | None]]  # None: it lies beyond what the ranker reads
    photos: list[Share]
    stars: Share

    @property
    def total(self) -> float:
        shares = [*(share for _, share in self.passages), *self.photos, self.stars]
        return self.base + sum(share.added for share in shares if share)


def parts_of(scorer: Scorer, product: Document, review: Document, stars: np.ndarray, told: Told | None) -> Parts:
    """Returns the Shapley value of each passage, each photo and the stars.

    `stars` holds the review's rating and the product's mean. The match of the photos is left out.
    """
    passages = passages_to_explain(review.title, review.text)
    count = len(passages)
    if scorer.is_network:
        # Passages past the token limit are left out, or they would be credited once earlier ones made room for them.
        owners = passage_of_tokens(passages)
        if len(owners) > scorer.text.max_tokens:
            count = owners[scorer.text.max_tokens - 1] + 1
    key = review.text_key
    read = min(len(review.whole), scorer.characters_read)
    at_once = 1 + CHARACTERS_AT_ONCE // (read + 1000)
    orders = int(np.clip(CHARACTERS_IN_ALL // max(1, 2 * count * read), 1, ORDERS))

    def variant(case: np.ndarray) -> Document:
        photos = [photo for photo, is_kept in zip(review.photos, case[count:-1], strict=True) if is_kept]
        text = joined(passages[:count], case[:count])
        return Document(None, text[:read], photos, key, len(text[read:]))

    def scores_of(cases: np.ndarray) -> np.ndarray:
        progress = Progress("explain", "variants", len(cases))
        scores = []
        for start in range(0, len(cases), at_once):
            some = cases[start : start + at_once]
            rated = np.where(some[:, -1:], stars, stars[[1, 1]])
            scores.append(scorer.scores(product, [variant(case) for case in some], rated))
            progress.reach(start + len(some))
        matcher = scorer.ranker.match_scorer
        by_reading = matcher.terms(told.matches(passages, cases[:, :count])).sum(1) if told and matcher else 0
        return np.concatenate(scores) + by_reading

    found = shapley(scores_of, count + len(review.photos) + 1, orders)
    shares = [Share(*pair) for pair in zip(found.added.tolist(), found.without.tolist(), strict=True)]
    credited = [(passage, shares[place] if place < count else None) for place, passage in enumerate(passages)]
    return Parts(float(found.base), credited, shares[count:-1], shares[-1])
