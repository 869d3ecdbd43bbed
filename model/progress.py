"""Progress as log lines, which read alike in a terminal, a journal and Prefect's pages."""

import logging
import time

log = logging.getLogger("premise")

SECONDS_BETWEEN_LINES = 10


class Progress:
    def __init__(self, work: str, unit: str, total: int | None = None) -> None:
        self.work = work
        self.unit = unit
        self.total = total
        self.started = self.reported = time.monotonic()

    def reach(self, done: int) -> None:
        """Logs that `done` units are finished, unless a line was logged in the last SECONDS_BETWEEN_LINES."""
        now = time.monotonic()
        if now - self.reported < SECONDS_BETWEEN_LINES:
            return
        self.reported = now
        count = f"{done:,}" if self.total is None else f"{done:,} of {self.total:,}"
        log.info("%s: %s %s after %.0f s", self.work, count, self.unit, now - self.started)
