"""Learns what context adds to the score of premise-plus, and tells whether dev bears that out."""

import numpy as np
import pyarrow as pa

from model.context.context import Context
from model.context.trees import ContextTrees
from model.metrics.dev import SELECTING
from model.progress import log
from model.ragged import centred
from model.signals.stacking import Stack
from model.signals.trees import grow

TREES = {"objective": "l2", "learning_rate": 0.05, "num_leaves": 8, "min_data_in_leaf": 100, "lambda_l2": 50}
ROUNDS = 100
# The gain on dev must be so many times its standard error.
LEAST_STANDARD_ERRORS = 1.5


def fit_context(context: Context, train: Stack, residuals: np.ndarray, seed: int) -> ContextTrees:
    """`residuals` are the log votes that neither content nor exposure explains."""
    values = context.values(pa.concat_tables(train.known))
    # A better record never lowers a score.
    directions = [1] * bool(context.records) + [0] * len(context.columns)
    parameters = TREES | {"monotone_constraints": directions, "seed": seed}
    return ContextTrees(context, grow(parameters, ROUNDS, values, centred(residuals, train.products), train.products))


def shows_gain(dev: Stack, scores: np.ndarray, added: np.ndarray, relevant: int) -> bool:
    """`scores` are those of the dev reviews without context."""
    before, after = dev.metrics(scores, relevant), dev.metrics(scores + added, relevant)
    by_product = np.ma.masked_invalid([after[name] - before[name] for name in SELECTING]).mean(0).compressed()
    if len(by_product) < 2:
        return False
    gain, error = by_product.mean(), by_product.std(ddof=1) / np.sqrt(len(by_product))
    is_gain = bool(gain > LEAST_STANDARD_ERRORS * error)
    verdict = "used" if is_gain else "left out"
    log.info("train: context adds %+.1f points on dev, give or take %.1f, and is %s", 100 * gain, 100 * error, verdict)
    return is_gain
