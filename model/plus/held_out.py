"""What the experts hand to the network's training. It is apart from experts.py, since that imports LightGBM."""

from typing import NamedTuple

import numpy as np


class HeldOut(NamedTuple):
    """What the ridge regressions make of each training review, by weights that were fitted on other products."""

    scores: np.ndarray
    exposure: np.ndarray  # the log votes that it explains
    votes: np.ndarray  # the rest of them, less their product's mean
