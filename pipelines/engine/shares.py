"""Cuts work into items of about equal size."""

import math

import numpy as np
from numpy.typing import ArrayLike


def even_shares(weights: ArrayLike, most: float, workers: int = 1) -> list[slice]:
    """Returns runs of the weights, as many for each worker, that sum to about `most` or less. There is at least one."""
    work = np.asarray(weights, float)
    count = workers * max(1, math.ceil(work.sum() / most / workers))
    numbers = (np.cumsum(work) - work / 2) * count // (work.sum() or 1)
    ends = (np.flatnonzero(np.diff(numbers.clip(max=count - 1))) + 1).tolist()
    return list(map(slice, [0, *ends], [*ends, len(work)]))
