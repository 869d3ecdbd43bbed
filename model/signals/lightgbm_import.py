"""Spares LightGBM's import the seconds that torch, scikit-learn and pandas take. Scoring with trees needs none."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import distribution
from pathlib import Path

from model.spared_imports import as_if_missing


@contextmanager
def importing_lightgbm() -> Iterator[None]:
    # LightGBM's wheel lacks the OpenMP library, and torch's brings it.
    for library in Path(str(distribution("torch").locate_file("torch/lib"))).glob("lib*omp.*"):
        ctypes.CDLL(str(library))
    with as_if_missing("sklearn", "pandas"):
        yield
