"""Limits the load on one host: few requests at once, a pause when it asks, and no more tries when it is down."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from model.photos.decoding import BadPhotoError

# After this many photos in a row have failed with transient errors, the host's other photos wait for the next run.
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
        """Holds one of the host's connection slots, after waiting out any pause.

        Raises BadPhotoError if the pause is too long, the host keeps failing, or the download was stopped.
        """
        with self.slots:
            left = self.resumes - time.monotonic()
            while 0 < left <= LONGEST_PAUSE_SECONDS:
                if self.stop.wait(left):
                    break
                left = self.resumes - time.monotonic()  # Another thread may have extended the pause.
            if left > 0 or self.failures >= MOST_FAILURES or self.stop.is_set():
                raise BadPhotoError("host unavailable")
            yield

    def pause(self, seconds: float) -> None:
        self.resumes = max(self.resumes, time.monotonic() + seconds)
