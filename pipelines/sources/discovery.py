"""Expands the user's files, folders and globs into the files to read."""

import glob
import os
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from model.errors import UserError
from pipelines.sources.corpora import PRODUCT_FILES
from pipelines.sources.readers import KINDS, reader_of
from pipelines.sources.settings import SourceSettings
from pipelines.workspace.workspace import SETTINGS_FILE

# Files of these kinds may well hold reviews, so skipping one gives a warning.
UNREAD_KINDS = (".xls", ".ods", ".zip", ".zst", ".bz2", ".xz", ".7z", ".tar", ".tgz", ".avro", ".orc", ".xml")


class SourceFiles(NamedTuple):
    reviews: list[Path]
    products: list[Path]
    warnings: list[str]


def find_sources(settings: SourceSettings, base: Path) -> SourceFiles:
    """Returns the review files and the product files, each in name order. Relative paths start at `base`."""
    if not settings.reviews:
        raise UserError("There are no review files yet. Name them once: premise rank REVIEWS...")
    passed_over: list[Path] = []
    found = {file for pattern in settings.reviews for file in _expand(pattern, base, passed_over)}
    beside = {path for path in found if any(fnmatch(path.name.lower(), name) for name in PRODUCT_FILES)}
    products = set(_expand(settings.products, base, passed_over)) if settings.products else beside
    # A workbook or a database that stands alone may hold both.
    reviews = found if len(found) == 1 else found - beside - products
    if not reviews:
        raise UserError(f"{', '.join(settings.reviews)} holds product files only. Name the review files too.")
    if not settings.products:
        products = products - reviews
    warnings = [
        f"{path} was not read. The kinds are {KINDS}" for path in passed_over if path.suffix.lower() in UNREAD_KINDS
    ]
    return SourceFiles(sorted(reviews, key=str), sorted(products, key=str), warnings[:5])


def _expand(pattern: str, base: Path, passed_over: list[Path]) -> list[Path]:
    """Returns the readable files that a path or glob names, and appends the others to `passed_over`."""
    path = Path(os.path.normpath(base / os.path.expanduser(pattern)))  # noqa: PTH111
    if path.is_file():
        return [path]
    # What exists is taken as written, even if its name holds brackets.
    root = next(place for place in (path, *path.parents) if place.exists())
    rest = str(path.relative_to(root))
    matches = [root / match for match in glob.glob(rest, root_dir=root, recursive=True)]  # noqa: PTH207
    if not matches:
        raise UserError(f"{path} matches no file. Check the path, or name the files again with `premise rank`.")
    files: list[Path] = []
    for match in matches:
        below_root = [place for place in (match, *match.parents) if root in place.parents]
        if any(_is_ignored(place) for place in below_root):
            continue
        for file in _files_in(match):
            reader = reader_of(file)
            is_asked_for = file == match and not rest.endswith("*")
            if reader and (reader.in_folders or is_asked_for):
                files.append(file)
            else:
                passed_over.append(file)
    if not files:
        raise UserError(f"{path} holds no file that can be read. The kinds are {KINDS}.")
    return files


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.is_file() else []
    files = []
    for entry in sorted(path.iterdir()):
        if not _is_ignored(entry):
            files += _files_in(entry)
    return files


def _is_ignored(path: Path) -> bool:
    """Returns True for hidden files, markers such as _SUCCESS, Office's lock files and workspaces."""
    return path.name.startswith((".", "_", "~$")) or (path / SETTINGS_FILE).exists()
