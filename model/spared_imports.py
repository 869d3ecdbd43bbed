"""Libraries import others that we never use, just because those are installed. That takes them seconds."""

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


def spare_arrow_pandas() -> None:
    """Arrow looks for pandas when it makes its first array, and again only if it is asked for a data frame."""
    import pyarrow as pa

    with as_if_missing("pandas"):
        pa.array([])
