"""Evaluates a ranker on one split. The work is done in this process, and nothing is stored."""

import time
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.metrics.evaluation import product_metrics
from model.progress import Progress
from model.rankers.interface import Ranker
from model.signals.record import Signals
from pipelines.catalogue.catalogue import stars_among
from pipelines.stages.features import WITH_TEXT, Features
from pipelines.training.data_split import DataSplit

SLICE_REVIEWS = 4096

# Scores the reviews of some whole products, given their bucket and their table.
Scoring = Callable[[int, pa.Table], np.ndarray]


class Evaluation(NamedTuple):
    metrics: pa.Table  # as product_metrics gives them, with the ranker's in the column `value`
    reviews: int
    seconds: float  # of scoring alone


def scoring_by(ranker: Ranker, features: Features) -> Scoring:
    def score(bucket: int, reviews: pa.Table) -> np.ndarray:
        slices = (reviews.slice(start, SLICE_REVIEWS) for start in range(0, len(reviews), SLICE_REVIEWS))
        signals = Signals.concatenate([ranker.signals(features.examples({bucket: piece})) for piece in slices])
        return ranker.finish(signals, stars_among(reviews))

    return score


def evaluate(
    score: Scoring, data_split: DataSplit, split: str, relevant: int, products: Collection[str] | None = None
) -> Evaluation:
    progress = Progress(f"evaluating on {split}", "reviews")
    metrics = []
    count = 0
    seconds = 0.0
    for bucket in data_split.catalogue.buckets:
        reviews = data_split.reviews(bucket, split, [*WITH_TEXT, "review_id", "label", "rating", "posted_at"])
        if products is not None:
            reviews = reviews.filter(pc.is_in(reviews["product_id"], pa.array(products, pa.string())))
        started = time.perf_counter()
        scores = score(bucket, reviews) if len(reviews) else np.zeros(0)
        seconds += time.perf_counter() - started
        metrics.append(product_metrics(reviews.append_column("score", pa.array(scores)), "value", relevant))
        count += len(reviews)
        progress.reach(count)
    return Evaluation(pa.concat_tables(metrics), count, seconds)
