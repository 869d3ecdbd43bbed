"""Writes local files and folders atomically, so that they appear whole or not at all."""

import fcntl
import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

ACCESS_LIST = "system.posix_acl_access"


def _beside(path: Path) -> Path:
    """Returns an unused hidden name in the folder of `path`, and creates that folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{uuid.uuid4().hex}")


def remove_drafts(folder: Path, pattern: str = "*") -> None:
    """Removes the drafts that killed writers left in the folder, of the files whose names match."""
    for draft in folder.glob(f".{pattern}." + "[0-9a-f]" * 32):
        # A writer that is alive holds its draft's lock. Another user's draft is not ours to remove.
        with suppress(FileNotFoundError, PermissionError):
            if draft.is_file() and not _is_locked(draft):
                draft.unlink()


def _is_locked(draft: Path) -> bool:
    with draft.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False


def remove_drafts_of(path: Path) -> None:
    path = path.resolve()
    remove_drafts(path.parent, glob.escape(path.name))


def copy_access(path: Path, draft: Path) -> None:
    """Gives the draft the mode of the file that it replaces, and its owner, group and access list where we may."""
    try:
        facts = path.stat()
    except FileNotFoundError:
        return
    for owner, group in ((-1, facts.st_gid), (facts.st_uid, -1)):
        with suppress(OSError):
            os.chown(draft, owner, group)
    with suppress(OSError):  # Some disks have no modes.
        draft.chmod(facts.st_mode & 0o777)
    with suppress(OSError, AttributeError):  # Only Linux has these calls.
        os.setxattr(draft, ACCESS_LIST, os.getxattr(path, ACCESS_LIST))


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
    """Yields a hidden empty file to write to, which replaces `path` unless the block raises."""
    path = path.resolve()
    draft = _beside(path)
    # The file that it replaces may be private, so until it has that file's mode, it is private too.
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if path.exists() else 0o666)
    try:
        with suppress(OSError):  # Some disks have no locks.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield draft
        os.fsync(descriptor)
        copy_access(path, draft)
        draft.replace(path)
    finally:
        os.close(descriptor)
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
