"""Spares LightGBM's import the seconds that torch and scikit-learn take. Scoring with trees needs neither."""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import distribution
from pathlib import Path


@contextmanager
def importing_lightgbm() -> Iterator[None]:
    # LightGBM's wheel lacks the OpenMP library, and torch's brings it.
    for library in Path(str(distribution("torch").locate_file("torch/lib"))).glob("lib*omp.*"):
        ctypes.CDLL(str(library))

    # LightGBM imports scikit-learn if it can, for wrappers that we do not use. A None in sys.modules hides it.
    # That is left undone on a cluster's worker, where another task's thread may need it at this very moment.
    if "sklearn" in sys.modules or threading.current_thread() is not threading.main_thread():
        yield
        return
    sys.modules["sklearn"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules["sklearn"]
