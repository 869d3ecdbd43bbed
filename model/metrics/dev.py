"""The dev metrics by which checkpoints and rankers are selected."""

from collections.abc import Callable, Sequence

import numpy as np

from model.examples import Examples, Window
from model.metrics.evaluation import list_metrics

SELECTING = ("map", "ndcg@5", "neighbour_accuracy")


def dev_metrics(score: Callable[[Examples], np.ndarray], windows: Sequence[Window], relevant: int) -> dict[str, float]:
    """Returns mean MAP and NDCG over windows of judged products, or an empty dict if there are none."""
    found: dict[str, list[np.ndarray]] = {}
    for window in windows:
        sample = window.load()
        examples = sample.examples
        metrics = list_metrics(examples.product_of, sample.grades, score(examples), len(examples.products), relevant)
        for metric, values in metrics.items():
            found.setdefault(metric, []).append(values)
    return {metric: float(np.nanmean(np.concatenate(values))) for metric, values in found.items()}


def selection_metric(metrics: dict[str, float]) -> float:
    """Returns the mean of MAP, NDCG@5 and, where it is known, neighbour accuracy.

    MAP looks at the whole list and is steady. NDCG@5 looks at what a shop shows. Neighbour accuracy is the one
    that a review's age cannot inflate.
    """
    return float(np.mean([metrics[name] for name in SELECTING if name in metrics]))
