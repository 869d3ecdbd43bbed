"""LightGBM's boosted trees, repeatable from a seed and stored as text. Import LightGBM only through here."""

from pathlib import Path
from typing import Any

import numpy as np

from model.signals.lightgbm_import import importing_lightgbm

with importing_lightgbm():
    import lightgbm
    from lightgbm import Booster

REPEATABLE = {"deterministic": True, "force_col_wise": True, "verbosity": -1, "max_bin": 63}


def grow(
    parameters: dict[str, Any],
    rounds: int,
    columns: np.ndarray,
    targets: np.ndarray,
    products: np.ndarray,
    offsets: np.ndarray | None = None,
) -> Booster:
    """Trains boosted trees on what `offsets` leave unexplained. A product's rows must be contiguous."""
    sizes = np.diff(np.flatnonzero(np.diff(products, prepend=-1, append=-1)))
    data = lightgbm.Dataset(columns, targets, group=sizes, init_score=offsets)
    # Without the filter, a catalogue too small for any split gets empty trees and not an error.
    return lightgbm.train(REPEATABLE | {"feature_pre_filter": False} | parameters, data, rounds)


def predict(trees: Booster, columns: np.ndarray, rounds: int | None = None) -> np.ndarray:
    return np.asarray(trees.predict(columns, num_iteration=rounds, raw_score=True))


def contributions(trees: Booster, columns: np.ndarray) -> np.ndarray:
    """Returns TreeSHAP values: each column's share of the prediction, and last the share that all rows have."""
    return np.asarray(trees.predict(columns, pred_contrib=True))


def save_trees(trees: Booster, path: Path) -> None:
    path.write_text(trees.model_to_string())


def load_trees(path: Path) -> Booster:
    return Booster(model_str=path.read_text())


def gains(relevant: int) -> list[int]:
    """Returns NDCG's gain for each label."""
    return [2**label - 1 if label >= relevant else 0 for label in range(5)]
