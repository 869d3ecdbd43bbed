"""Retries. A transient error is tried again, and a user's mistake is not."""

import time
from collections.abc import Callable
from typing import TypeVar

from flows.settings.settings import RetrySettings
from model.errors import StageError, first_line
from model.progress import log
from pipelines.workspace.faults import explained

R = TypeVar("R")


def with_retries(attempt: Callable[[], R], settings: RetrySettings) -> R:
    """Calls `attempt` until it succeeds. Each attempt reuses what earlier ones finished, so little is repeated."""
    retries = 0
    while True:
        try:
            return attempt()
        except Exception as error:
            known = explained(error)
            if known is None:
                raise
            if not isinstance(known, StageError) or retries == settings.times:
                raise known from known.__cause__
            pause = settings.seconds * 4**retries
            retries += 1
            log.warning("Retry %d of %d in %.0f s, after: %s", retries, settings.times, pause, first_line(known))
            time.sleep(pause)
