"""The figures by which checkpoints and rankers are chosen."""

from collections.abc import Callable, Sequence

import numpy as np

from model.examples import Examples, Window
from model.metrics.evaluation import list_metrics


def dev_metrics(score: Callable[[Examples], np.ndarray], windows: Sequence[Window], relevant: int) -> dict[str, float]:
    """Mean MAP and NDCG over windows of judged products. Empty if there are none."""
    found: dict[str, list[np.ndarray]] = {}
    for window in windows:
        examples, labels = window.load()[:2]
        figures = list_metrics(examples.product_of, labels, score(examples), len(examples.products), relevant)
        for metric, values in figures.items():
            found.setdefault(metric, []).append(values)
    return {metric: float(np.nanmean(np.concatenate(values))) for metric, values in found.items()}


def selection_metric(figures: dict[str, float]) -> float:
    """MAP looks at the whole list and is steady. NDCG@5 looks at what a shop shows. Neighbour accuracy,
    where it is known, is the one that age cannot flatter. All count.
    """
    return float(np.mean([figures[name] for name in ("map", "ndcg@5", "neighbour_accuracy") if name in figures]))
