"""A passing fault is tried again. A user's mistake is not."""

import time
from collections.abc import Callable
from typing import TypeVar

from pydantic import Field

from model.errors import StageError, first_line
from model.progress import log
from pipelines.workspace.faults import explained
from pipelines.workspace.section import Section

R = TypeVar("R")


class RetrySettings(Section):
    times: int = Field(default=2, ge=0)
    seconds: float = Field(default=5, ge=0)  # before the first; each later one waits four times as long


def with_retries(attempt: Callable[[], R], settings: RetrySettings) -> R:
    """An attempt finds all that the earlier ones finished, so it repeats little."""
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
            pause, retries = settings.seconds * 4**retries, retries + 1
            log.warning("Retry %d of %d in %.0f s, after: %s", retries, settings.times, pause, first_line(known))
            time.sleep(pause)
