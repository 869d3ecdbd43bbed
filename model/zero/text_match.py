"""Matches passages with their product's, by the mean of each one's best K cosines (PREMISE's top-K)."""

from typing import NamedTuple

import numpy as np

from model.ragged import positions_of
from model.reading.record import OBSERVATIONS, Kind, Passages

TOP_K = 3
# The sample that a product's reviews are matched with. It is drawn from the texts with the least keys, so no date, vote
# or id has a say in it.
DESCRIPTION_PASSAGES = 16
SAMPLED_TEXTS = 128
REVIEW_PASSAGES = 96
PASSAGES_OF_A_REVIEW = 4  # unless the product has few reviews
LEAST_BYTES = 25
# Other reviews' talk of delivery must not vouch for more of the same.
CAN_VOUCH = [*OBSERVATIONS, Kind.VERDICT, Kind.BACKGROUND]
LEAST_CHANCE = 0.7
# With fewer texts, nothing can be said of what is usual for the product.
LEAST_TEXTS = 5
# Passages that have less than this cosine in common are so varied that being unlike them says little.
LEAST_USUAL = 0.08
# What is pasted twice does not vouch for itself.
SAME_PASSAGE = 0.99
PASSAGES_AT_ONCE = 2048
NO_SOURCE = -1


class PassageMatches(NamedTuple):
    """A row for each passage. Where there was nothing to match with, a value is NaN and a source NO_SOURCE."""

    nearness: np.ndarray  # its mean cosine with the other reviews, as a share of theirs with each other
    best: np.ndarray  # [passages, TOP_K]: its best cosines with the other reviews
    with_previous: np.ndarray  # its cosine with the passage before it, in the same text
    cosines: np.ndarray  # [passages, 2]: its best with another review, and with the description
    sources: np.ndarray  # the rows of those two passages


def match_passages(passages: Passages, products: np.ndarray, is_flagged: np.ndarray) -> PassageMatches:
    """The two arrays have a row for each text: each product's description, and then its distinct reviews by key.

    A text that is flagged vouches for no other.
    """
    count = len(passages.owners)
    unknown = (np.full(shape, np.nan, np.float32) for shape in (count, (count, TOP_K), count, (count, 2)))
    found = PassageMatches._make([*unknown, np.full((count, 2), NO_SOURCE)])
    places = positions_of(np.bincount(products))
    is_sampled = ((places > 0) & (places <= SAMPLED_TEXTS) & ~is_flagged)[passages.owners]
    is_sampled &= (passages.sizes >= LEAST_BYTES) & (passages.chances[:, CAN_VOUCH].sum(1) > LEAST_CHANCE)
    descriptions = np.flatnonzero(places == 0)
    edges = np.searchsorted(
        passages.owners, [descriptions, descriptions + 1, np.append(descriptions[1:], len(products))]
    )
    for first, start, end in edges.T.tolist():
        rows = start + np.flatnonzero(is_sampled[start:end])
        turns = positions_of(np.unique(passages.owners[rows], return_counts=True)[1]) // PASSAGES_OF_A_REVIEW
        sample = np.sort(rows[np.argsort(turns, kind="stable")[:REVIEW_PASSAGES]])
        _match_product(passages, range(start, end), sample, np.arange(first, start)[:DESCRIPTION_PASSAGES], found)
    found.with_previous[np.diff(passages.owners, prepend=-1) > 0] = np.nan
    return found


def _match_product(
    passages: Passages, rows: range, sample: np.ndarray, description: np.ndarray, found: PassageMatches
) -> None:
    """Fills these rows of `found`."""
    sampled = passages.owners[sample]
    has_enough = len(set(sampled.tolist())) >= LEAST_TEXTS
    of_sample, of_description = _Vectors.of(passages, sample), _Vectors.of(passages, description)

    def with_others(own: _Vectors, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the cosines with the sample, which are 0 for a text's own passages, and the mean of the others."""
        cosines = own.cosines(of_sample)
        is_other = (owners[:, None] != sampled) & (cosines < SAME_PASSAGE)
        cosines *= is_other
        others = len(sampled) - np.searchsorted(sampled, owners, "right") + np.searchsorted(sampled, owners)
        return cosines, cosines.sum(1) / others.astype(np.float32)

    usual = with_others(of_sample, sampled)[1].mean() if has_enough else np.nan
    for start in rows[::PASSAGES_AT_ONCE]:
        some = slice(start, min(start + PASSAGES_AT_ONCE, rows.stop))
        own = _Vectors.of(passages, some)
        found.with_previous[some] = own.with_previous(_Vectors.of(passages, slice(max(0, start - 1), start + 1)))
        if len(description):
            places, found.cosines[some, 1] = _taken_best(own.cosines(of_description))
            found.sources[some, 1] = description[places]
        if has_enough:
            cosines, means = with_others(own, passages.owners[some])
            found.nearness[some] = 1 + (means - usual) / max(usual, LEAST_USUAL)
            places, best = zip(*(_taken_best(cosines) for _ in range(TOP_K)), strict=True)
            found.sources[some, 0] = np.where(best[0] > 0, sample[places[0]], NO_SOURCE)
            found.cosines[some, 0], found.best[some] = best[0], np.transpose(best)


class _Vectors(NamedTuple):
    steps: np.ndarray
    scales: np.ndarray  # to unit length

    @classmethod
    def of(cls, passages: Passages, rows: np.ndarray | slice) -> "_Vectors":
        steps = passages.vectors[rows].astype(np.float32)
        return cls(steps, np.einsum("ij,ij->i", steps, steps).clip(1) ** -0.5)

    def with_previous(self, before: "_Vectors") -> np.ndarray:
        """Returns each one's cosine with the one before it. For the first, that is the first of `before`."""
        products = np.append(self.steps[0] @ before.steps[0], np.einsum("ij,ij->i", self.steps[1:], self.steps[:-1]))
        return products * self.scales * np.append(before.scales[0], self.scales[:-1])

    def cosines(self, others: "_Vectors") -> np.ndarray:
        products = self.steps @ others.steps.T
        products *= self.scales[:, None]
        products *= others.scales
        return products


def _taken_best(cosines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Takes out each row's highest, and returns its place and value. For a small K, that is quicker than sorting."""
    cells = np.arange(len(cosines)), cosines.argmax(1)
    best = cosines[cells]
    cosines[cells] = -1
    return cells[1], best
