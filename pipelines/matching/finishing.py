"""The last step of a score: it adds what a review's stars, matches and context are worth."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from model.rankers.interface import Ranker
from model.signals.record import Signals
from pipelines.catalogue.catalogue import stars_among
from pipelines.matching.checker import Findings


class Finished(NamedTuple):
    scores: np.ndarray
    by_context: np.ndarray  # the part of each that is not for its content


def finished(ranker: Ranker, signals: Signals, reviews: pa.Table, findings: Findings | None) -> Finished:
    """The reviews are those of some whole products, with `rating` and CONTEXT_COLUMNS."""
    stars = stars_among(reviews)
    scores = ranker.finish(signals, stars)
    if ranker.match_scorer and findings:
        scores = scores + ranker.match_scorer.terms(findings.matches).sum(1)
    by_context = ranker.context.added(signals, stars, reviews) if ranker.context else np.zeros(len(reviews))
    return Finished((scores + by_context).astype(np.float32), by_context)
