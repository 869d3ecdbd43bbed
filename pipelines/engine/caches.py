"""What a process keeps from one work item for the next. A cluster's workers outlive a job, so they must drop it."""

import gc
import sys
import threading
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

import pyarrow as pa

from pipelines.engine.gpus import has_used_gpu

P = ParamSpec("P")
R = TypeVar("R")

_CACHES: list[tuple[Any, bool]] = []


def kept(count: int, outlives_job: bool = False) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Keeps the last results until `forget`. Threads wait for each other, so that they do not each load one model."""

    def decorated(load: Callable[P, R]) -> Callable[P, R]:
        cached: Any = lru_cache(count)(load)
        one_at_a_time = threading.Lock()
        _CACHES.append((cached, outlives_job))

        @wraps(load)
        def loaded(*arguments: P.args, **options: P.kwargs) -> R:
            with one_at_a_time:
                return cached(*arguments, **options)

        return loaded

    return decorated


def forget() -> None:
    """Drops the models, rows and fetched files that are `kept`, so that no job sees another's. A GPU keeps nothing."""
    for cached, outlives_job in _CACHES:
        if has_used_gpu() or not outlives_job:
            cached.cache_clear()
    if has_used_gpu():
        gc.collect()  # A network's modules refer to each other. With torch loaded, this is too slow for every job.
        sys.modules["torch"].cuda.empty_cache()
    pa.default_memory_pool().release_unused()
