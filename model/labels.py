"""Labels from votes, and the split of products into train, dev and test."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from model.keys import key_of

UNVOTED = -1
TOP_LABEL = 4
SPLITS = ("train", "dev", "test")
# About 90 votes. Beyond it, a count says more about the page's traffic than about the review.
MOST_LOG_VOTES = 4.5


@dataclass(frozen=True)
class LabelSettings:
    relevant: int = 2

    def __post_init__(self) -> None:
        if not 1 <= self.relevant <= TOP_LABEL:
            raise ValueError(f"relevant must be from 1 to {TOP_LABEL}")


def labels_of(votes: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Returns min(4, floor(log2(votes))) for each review, or null without votes."""
    least_votes = 2 ** np.arange(TOP_LABEL + 1)
    labels = np.searchsorted(least_votes, votes.fill_null(0).to_numpy(), side="right") - 1
    return pa.array(labels, pa.int8(), mask=labels == UNVOTED)


def grades_of(labels: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Returns the labels as integers, with UNVOTED as the grade below label 0."""
    return labels.fill_null(UNVOTED).to_numpy().astype(np.int64)


def votes_of(votes: pa.ChunkedArray, labels: pa.ChunkedArray) -> np.ndarray:
    """Returns the votes, or where a source brought labels of its own, the least votes that earn the label."""
    grades = grades_of(labels)
    label_follows_votes = grades_of(labels_of(votes)) == grades
    return np.where(label_follows_votes, votes.fill_null(0).to_numpy(), np.floor(2.0**grades))


def log_votes(votes: np.ndarray) -> np.ndarray:
    return np.minimum(np.log1p(votes), MOST_LOG_VOTES)


def split_of(product_id: str, fold: int = 0, folds: int = 5) -> str:
    """Returns a product's split: train, dev or test, 64/16/20 by a stable hash, so that it never changes.

    For cross-validation, each of the folds tests on another share of the products. A fifth of the others is dev.
    """
    percentile = int.from_bytes(key_of(b"split", product_id.encode())[:8], "little") % 100
    place = (percentile * folds + 100 * fold) % (100 * folds)
    if place < 80 * (folds - 1):
        return "train"
    if place < 100 * (folds - 1):
        return "dev"
    return "test"
