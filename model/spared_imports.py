"""Spares imports the seconds that go to libraries which we never use, and to looking for garbage."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Refusal:
    def __init__(self, packages: tuple[str, ...]) -> None:
        self._packages, self._thread = packages, threading.current_thread()

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self._packages and threading.current_thread() is self._thread:
            raise ModuleNotFoundError(f"{name} is not imported here", name=name)


@contextmanager
def as_if_missing(*packages: str) -> Iterator[None]:
    """Meanwhile this thread cannot import them, unless they have been imported before."""
    refusal = _Refusal(packages)
    # The list is replaced and not changed, since another thread may be going through it.
    sys.meta_path = [refusal, *sys.meta_path]
    try:
        yield
    finally:
        sys.meta_path = [finder for finder in sys.meta_path if finder is not refusal]


@contextmanager
def without_collecting() -> Iterator[None]:
    """Importing torch and transformers makes a million objects that stay, and Python would search them many times."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.unfreeze()  # They are now in the oldest generation, without having been searched on their way there.
        if was_enabled:
            gc.enable()


def collect_seldom() -> None:
    """With Python's default, a tenth of a short run goes to looking for garbage among the objects of its imports."""
    gc.set_threshold(50_000)


def spare_arrow_pandas() -> None:
    """Arrow looks for pandas when it makes its first array, and again only if it is asked for a data frame."""
    import pyarrow as pa

    with as_if_missing("pandas"):
        pa.array([])
