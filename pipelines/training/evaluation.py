"""Evaluates a ranker on one split. Nothing is stored."""

import time
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.context.context import CONTEXT_COLUMNS
from model.metrics.evaluation import product_metrics
from model.progress import Progress
from model.rankers.interface import Ranker
from model.signals.record import Signals
from pipelines.catalogue.catalogue import REVIEWS
from pipelines.matching.checker import Checker
from pipelines.matching.finishing import finished
from pipelines.stages.features import COLUMNS, Features
from pipelines.training.data_split import DataSplit

SLICE_REVIEWS = 4096
READ = [*COLUMNS, *CONTEXT_COLUMNS, "review_id", "label", "votes", "rating"]

# Scores the reviews of some whole products, given by bucket. The scores follow the order of the buckets.
Scoring = Callable[[dict[int, pa.Table]], np.ndarray]


class Evaluation(NamedTuple):
    metrics: pa.Table  # as product_metrics gives them, with the ranker's in the column `value`
    reviews: int
    seconds: float  # of scoring alone


def scoring_by(ranker: Ranker, features: Features, checker: Checker | None = None) -> Scoring:
    def score(bucket: int, reviews: pa.Table) -> np.ndarray:
        slices = (reviews.slice(start, SLICE_REVIEWS) for start in range(0, len(reviews), SLICE_REVIEWS))
        signals = Signals.concatenate([ranker.signals(features.examples({bucket: piece})) for piece in slices])
        findings = checker.check(bucket, reviews) if checker and ranker.match_scorer else None
        return finished(ranker, signals, reviews, findings).scores

    return lambda reviews_by_bucket: np.concatenate([score(*one) for one in reviews_by_bucket.items()])


def waves_of(
    data_split: DataSplit, split: str, products: Collection[str] | None = None
) -> Iterator[dict[int, pa.Table]]:
    """Yields the reviews of the split's products, or of some of them, a few buckets at a time."""
    for wave in data_split.catalogue.waves():
        found = {}
        for bucket in wave:
            reviews = data_split.reviews(bucket, split, READ)
            if products is not None:
                reviews = reviews.filter(pc.is_in(reviews["product_id"], pa.array(products, pa.string())))
            if len(reviews):
                found[bucket] = data_split.with_texts(bucket, reviews)
        if found:
            yield found


def evaluate(
    score: Scoring, data_split: DataSplit, split: str, relevant: int, products: Collection[str] | None = None
) -> Evaluation:
    progress = Progress(f"evaluating on {split}", "reviews")
    nothing = REVIEWS.empty_table().append_column("score", pa.array([], pa.float64()))
    metrics = [product_metrics(nothing, "value", relevant)]
    count = 0
    seconds = 0.0
    for wave in waves_of(data_split, split, products):
        started = time.perf_counter()
        scores = score(wave)
        seconds += time.perf_counter() - started
        reviews = pa.concat_tables(wave.values()).drop_columns(["title", "text"])
        metrics.append(product_metrics(reviews.append_column("score", pa.array(scores)), "value", relevant))
        count += len(reviews)
        progress.reach(count)
    return Evaluation(pa.concat_tables(metrics), count, seconds)
