"""Manners towards one host: few requests at once, a pause when it asks, and no insisting when it is down."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from model.photos.decoding import BadPhotoError

# After this many photos in a row have failed for a passing reason, the host's others wait for the next run.
MOST_FAILURES = 10
LONGEST_PAUSE_SECONDS = 60


class Host:
    def __init__(self, connections: int, stop: threading.Event) -> None:
        self.slots = threading.Semaphore(connections)
        self.stop = stop
        self.resumes = 0.0
        self.failures = 0

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self.slots:
            while 0 < (left := self.resumes - time.monotonic()) <= LONGEST_PAUSE_SECONDS and not self.stop.wait(left):
                pass
            if left > 0 or self.failures >= MOST_FAILURES or self.stop.is_set():
                raise BadPhotoError("host unavailable")
            yield

    def pause(self, seconds: float) -> None:
        self.resumes = max(self.resumes, time.monotonic() + seconds)
