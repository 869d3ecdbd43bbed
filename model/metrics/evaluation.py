"""Evaluates every ranker the same way: metrics for each product, then their means beside the baselines'."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.labels import SPLITS, UNVOTED, grades_of
from model.metrics.average_precision import average_precision
from model.metrics.baselines import BASELINES
from model.metrics.intervals import estimates
from model.metrics.lists import RankedLists
from model.metrics.ndcg import ndcg
from model.metrics.neighbour_accuracy import neighbour_accuracy

METRICS = ("map", "ndcg@3", "ndcg@5", "neighbour_accuracy")

_SCOPE = {"ranker": pa.string(), "split": pa.string(), "metric": pa.string()}
_INTERVAL = {"ci_low": pa.float64(), "ci_high": pa.float64(), "products": pa.int64()}
MEANS = pa.schema({**_SCOPE, "value": pa.float64(), **_INTERVAL})
COMPARISONS = pa.schema({**_SCOPE, "baseline": pa.string(), "difference": pa.float64(), **_INTERVAL})


def judged(products: np.ndarray, labels: np.ndarray, count: int, relevant: int) -> np.ndarray:
    """Returns a mask of the products that have both a relevant and an irrelevant review among these."""
    hits = labels >= relevant
    return (np.bincount(products, hits, count) > 0) & (np.bincount(products, ~hits, count) > 0)


def list_metrics(
    products: np.ndarray, labels: np.ndarray, scores: np.ndarray, count: int, relevant: int
) -> dict[str, np.ndarray]:
    """Returns MAP and NDCG for each product, from labelled reviews. They are NaN where a product is not judged."""
    lists = RankedLists(products, labels, scores, count)
    metrics = {
        "map": average_precision(lists, relevant),
        "ndcg@3": ndcg(lists, relevant, 3),
        "ndcg@5": ndcg(lists, relevant, 5),
    }
    is_judged = judged(products, labels, count, relevant)
    return {name: np.where(is_judged, values.clip(0, 1), np.nan) for name, values in metrics.items()}


def product_metrics(reviews: pa.Table, ranker: str, relevant: int) -> pa.Table:
    """Returns a row for each product and metric that is defined, with a column for the ranker and each baseline.

    `reviews` holds whole products: product_id, review_id, split, posted_at, label, length and score.
    """
    reviews = reviews.filter(pc.is_valid(reviews["split"])).sort_by(
        [("product_id", "ascending"), ("posted_at", "ascending"), ("review_id", "ascending")]
    )
    products = reviews["product_id"].combine_chunks().dictionary_encode().indices.to_numpy()
    firsts = np.unique(products, return_index=True)[1]
    count = len(firsts)
    grades = grades_of(reviews["label"])
    voted = grades != UNVOTED
    dated = pc.is_valid(reviews["posted_at"]).to_numpy()

    columns = {}
    scores_by_ranker = {name: scorer(reviews) for name, scorer in BASELINES.items()}
    scores_by_ranker[ranker] = reviews["score"].to_numpy()
    for name, scores in scores_by_ranker.items():
        metrics = list_metrics(products[voted], grades[voted], scores[voted], count, relevant)
        metrics["neighbour_accuracy"] = neighbour_accuracy(products[dated], grades[dated], scores[dated], count)
        columns[name] = np.concatenate([metrics[metric] for metric in METRICS])

    table = reviews.select(["product_id", "split"]).take(np.tile(firsts, len(METRICS)))
    table = table.append_column("metric", pa.array(np.repeat(METRICS, count), pa.string()))
    for name, values in columns.items():
        table = table.append_column(name, pa.array(values))
    return table.filter(~np.isnan(columns[ranker]))


def means(figures: pa.Table, ranker: str) -> pa.Table:
    """Averages `product_metrics` by split and metric, with intervals, for the ranker and each baseline."""
    rows = []
    names = dict.fromkeys((ranker, *BASELINES))
    for scope, group in _groups(figures):
        for name, mean in zip(names, estimates([group[name].to_numpy() for name in names]), strict=True):
            rows.append({"ranker": name, **scope, **mean._asdict()})
    return pa.Table.from_pylist(rows, MEANS)


def comparisons(figures: pa.Table, ranker: str) -> pa.Table:
    """Returns the ranker's lead over each baseline, with an interval paired by product."""
    rows = []
    baselines = [baseline for baseline in BASELINES if baseline != ranker]
    for scope, group in _groups(figures):
        leads = estimates([group[ranker].to_numpy() - group[baseline].to_numpy() for baseline in baselines])
        for baseline, lead in zip(baselines, leads, strict=True):
            rows.append({"ranker": ranker, "baseline": baseline, **scope, **lead._asdict(), "difference": lead.value})
    return pa.Table.from_pylist(rows, COMPARISONS)


def mean_metrics(figures: pa.Table, ranker: str) -> dict[str, float]:
    """Returns the ranker's mean of each metric, over all the rows."""
    found = figures.group_by("metric", use_threads=False).aggregate([(ranker, "mean")])
    return dict(zip(*found.to_pydict().values(), strict=True))


def _groups(metrics: pa.Table) -> Iterator[tuple[dict[str, Any], pa.Table]]:
    for split in SPLITS:
        for metric in METRICS:
            group = metrics.filter((pc.field("split") == split) & (pc.field("metric") == metric))
            if len(group):
                yield {"split": split, "metric": metric}, group
