"""The orders that need no training, as scores for a table of reviews."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

Scorer = Callable[[pa.Table], np.ndarray]


def _by_date(sign: int) -> Scorer:
    """Returns a scorer that puts the newest first for 1, and the oldest for -1. Undated reviews come last."""

    def scores(reviews: pa.Table) -> np.ndarray:
        moments = reviews["posted_at"].cast(pa.int64()).to_numpy()
        return np.nan_to_num(sign * moments, nan=-1e19)

    return scores


BASELINES: dict[str, Scorer] = {
    "length": lambda reviews: reviews["length"].to_numpy(),
    # With everything tied, the metrics are the exact expectation of a random order.
    "random": lambda reviews: np.zeros(len(reviews)),
}
# These read the date, which no published score may. They show how much of the votes is explained by age.
YARDSTICKS: dict[str, Scorer] = {"newest": _by_date(1), "oldest": _by_date(-1)}
