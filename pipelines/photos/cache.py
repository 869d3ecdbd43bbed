"""Where a downloaded photo lies."""

from pathlib import Path

from model.keys import key_of


def cached_path(cache: Path, url: str) -> Path:
    name = key_of(url.encode()).hex()
    return cache / name[:2] / name
