"""Writes local files and folders atomically, so that they appear whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def _beside(path: Path) -> Path:
    """Returns an unused hidden name in the folder of `path`, and creates that folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{uuid.uuid4().hex}")


def remove_drafts(folder: Path) -> None:
    """Removes the drafts of files that killed writers left in the folder. No writer may be at work."""
    for draft in folder.glob(".*." + "[0-9a-f]" * 32):
        if draft.is_file():
            draft.unlink()


def flush(path: Path) -> None:
    """Forces a file to disk. Without this, a power cut soon after a rename can leave the new name with no content."""
    with path.open("rb") as file:
        os.fsync(file.fileno())


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: Path, content: bytes) -> None:
    with draft_file(path) as draft:
        draft.write_bytes(content)


@contextmanager
def draft_file(path: Path) -> Iterator[Path]:
    """Yields a hidden path to write to, which replaces `path` unless the block raises."""
    path = path.resolve()
    draft = _beside(path)
    try:
        yield draft
        flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """Yields a hidden folder, which is removed afterwards unless the caller has renamed it into place."""
    draft = _beside(parent / "draft")
    draft.mkdir()
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)
