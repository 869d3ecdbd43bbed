"""Tells whether a local file has been written, without reading it."""

import time
from pathlib import Path

# Some file systems keep times this coarsely, so a file that is newer could be written again under the same time.
SETTLING_SECONDS = 2


def stamp_of(path: Path) -> object:
    """Once the file is settled, this changes whenever it is written."""
    facts = path.stat()
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def is_settled(path: Path) -> bool:
    return time.time() - path.stat().st_ctime > SETTLING_SECONDS
