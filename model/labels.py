"""Labels from votes, and the split of products into train, dev and test."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from model.keys import key_of

UNVOTED = -1
TOP_LABEL = 4
SPLITS = ("train", "dev", "test")


@dataclass(frozen=True)
class LabelSettings:
    relevant: int = 2

    def __post_init__(self) -> None:
        if not 1 <= self.relevant <= TOP_LABEL:
            raise ValueError(f"relevant must be from 1 to {TOP_LABEL}")


def grades_of(votes: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """min(4, floor(log2(votes))) for each review, or UNVOTED, the grade below label 0."""
    least_votes = 2 ** np.arange(TOP_LABEL + 1)
    return np.searchsorted(least_votes, votes.fill_null(0).to_numpy(), side="right") - 1


def split_of(product_id: str) -> str:
    """64/16/20 by a stable hash, so a product never changes sides."""
    percentile = int.from_bytes(key_of(b"split", product_id.encode())[:8], "little") % 100
    return "train" if percentile < 64 else "dev" if percentile < 80 else "test"
