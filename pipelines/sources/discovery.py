"""From files, folders and globs to the files to read."""

import glob
import os
from pathlib import Path
from typing import NamedTuple

from model.errors import UserError
from pipelines.sources.readers import KINDS, reader_of
from pipelines.sources.settings import SourceSettings
from pipelines.workspace import SETTINGS_FILE


class SourceFiles(NamedTuple):
    reviews: list[Path]
    products: list[Path]


def find_sources(settings: SourceSettings, base: Path) -> SourceFiles:
    """Both lists are in name order. Relative paths start at `base`."""
    if not settings.reviews:
        raise UserError("This workspace has no review files yet. Name them once: premise rank REVIEWS...")
    named: set[Path] = set()
    listed: set[Path] = set()
    for pattern in settings.reviews:
        files = _expand(pattern, base)
        (named if files == [_absolute(pattern, base)] else listed).update(files)

    beside = {path for path in listed if path.name.partition(".")[0].lower() == "products"}
    products = set(_expand(settings.products, base)) if settings.products else beside
    reviews = named | (listed - beside - products)
    if not reviews:
        raise UserError(f"{', '.join(settings.reviews)} holds product files only. Name the review files too.")
    return SourceFiles(sorted(reviews, key=str), sorted(products, key=str))


def _absolute(pattern: str, base: Path) -> Path:
    return Path(os.path.normpath(base / os.path.expanduser(pattern)))  # noqa: PTH111


def _expand(pattern: str, base: Path) -> list[Path]:
    path = _absolute(pattern, base)
    if path.is_file():
        return [path]
    if path.exists():
        matches = [path]
    else:
        # A folder that exists is taken as written, even if its name holds brackets.
        root = next(parent for parent in path.parents if parent.exists())
        found = glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
        matches = [root / match for match in found]
    if not matches:
        raise UserError(f"{path} matches no file. Check the path, or name the files again with `premise rank`.")
    files = [file for match in matches for file in _readable_in(match)]
    if not files:
        raise UserError(f"{path} holds no file that can be read. The kinds are {KINDS}.")
    return files


def _readable_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.is_file() and reader_of(path) else []
    # Hidden files, markers such as _SUCCESS, Office's lock files and workspaces are not reviews.
    entries = [entry for entry in path.iterdir() if not entry.name.startswith((".", "_", "~$"))]
    return [file for entry in entries if not (entry / SETTINGS_FILE).exists() for file in _readable_in(entry)]
