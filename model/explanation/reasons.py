"""The reasons for a score, with their evidence in words. They add up to it, and cost at most one more scoring."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from model.examples import Examples
from model.rankers.fixed import FixedRanker
from model.rankers.interface import Ranker

BASE = "base"
# A reason that adds less joins the base.
LEAST = 1e-6


class Reason(NamedTuple):
    reason: str
    contribution: float
    evidence: str | None = None


class Scored(NamedTuple):
    examples: Examples
    signals: np.ndarray  # what the ranker's `score` gave
    stars: np.ndarray
    is_rated: np.ndarray


def reasons_for(ranker: Ranker, scored: Scored) -> list[list[Reason]]:
    """For each review: the base, then the reason that adds most, and so on down."""
    found = []
    for reasons in _unordered(ranker, scored):
        others = [one for one in reasons if one.reason != BASE and abs(one.contribution) >= LEAST]
        base = Reason(BASE, sum(one.contribution for one in reasons if one not in others))
        found.append([base, *sorted(others, key=lambda one: -one.contribution)])
    return found


def _unordered(ranker: Ranker, scored: Scored) -> Iterator[list[Reason]]:
    """The other modules load torch or LightGBM, which ranking by length never does."""
    if isinstance(ranker, FixedRanker):
        for score, length in zip(scored.signals.tolist(), scored.examples.reviews["length"].to_pylist(), strict=True):
            yield [
                Reason("length", score, counted(length, "character"))
                if ranker.baseline == "length"
                else Reason(BASE, score)
            ]
    elif scored.signals.ndim == 2:
        from model.explanation.of_trees import tree_reasons

        yield from tree_reasons(ranker, scored)
    else:
        from model.explanation.of_networks import network_reasons

        yield from network_reasons(ranker, scored)


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'s' * (number != 1)}"
