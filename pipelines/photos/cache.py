"""Where a downloaded photo lies."""

import re
from pathlib import Path

from model.keys import key_of
from pipelines.sources.values.photo_lists import URL


def cached_path(cache: Path, url: str) -> Path:
    name = key_of(url.encode()).hex()
    return cache / name[:2] / name


def file_of(cache: Path, address: str) -> Path:
    """Returns where a photo with this URL or path lies, if it is on this machine."""
    return cached_path(cache, address) if re.match(URL, address) else Path(address)
