"""The windows of a split, laid end to end, for learners that hold all their rows at once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from model.examples import Examples, Matches, Window
from model.labels import UNVOTED
from model.metrics.evaluation import list_metrics
from model.metrics.neighbour_accuracy import neighbour_accuracy
from model.progress import Progress
from model.signals.exposure import posting_order

SLICE_REVIEWS = 4096


class Stack:
    """The labels and signals that `slices_of` has read so far. Products are numbered across windows."""

    def __init__(self) -> None:
        self.products = self.grades = np.zeros(0, np.int64)
        self.votes = np.zeros(0)
        self.exposure = np.zeros((0, 7), np.float32)
        self.stars = np.zeros((0, 2), np.float32)
        self.known: list[pa.Table] = []  # These two have an entry for each window.
        self.matches: list[Matches] = []

    def metrics(self, scores: np.ndarray, relevant: int) -> dict[str, np.ndarray]:
        """Returns each product's, or NaN where it is not judged."""
        products, grades, count = self.products, self.grades, self.products.max() + 1
        voted, dated = grades != UNVOTED, posting_order(self.exposure, products)
        metrics = list_metrics(products[voted], grades[voted], scores[voted], count, relevant)
        return metrics | {
            "neighbour_accuracy": neighbour_accuracy(products[dated], grades[dated], scores[dated], count)
        }


def slices_of(windows: Sequence[Window], stack: Stack, work: str) -> Iterator[Examples]:
    """Yields the windows' examples in slices of whole products, and appends their labels and signals to `stack`."""
    progress = Progress(work, "reviews", sum(window.reviews for window in windows))
    for window in windows:
        sample = window.load()
        before = len(stack.products)
        examples = sample.examples
        stack.products = np.append(stack.products, examples.product_of + stack.products.max(initial=-1) + 1)
        for name in ("grades", "votes", "exposure", "stars"):
            setattr(stack, name, np.concatenate([getattr(stack, name), getattr(sample, name)]))
        stack.known += [] if sample.known is None else [sample.known]
        stack.matches += [] if sample.matches is None else [sample.matches]
        firsts = np.flatnonzero(np.diff(examples.product_of, prepend=-1))
        starts = firsts[np.unique(firsts // SLICE_REVIEWS, return_index=True)[1]]
        for start, end in zip(starts, [*starts[1:], len(examples.reviews)], strict=True):
            yield replace(examples, reviews=examples.reviews[start:end], product_of=examples.product_of[start:end])
            progress.reach(before + end)
