"""Sorts errors by their type: a transient error is tried again, and the user must mend any other."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb

from model.errors import StageError, UserError, first_line

TRANSIENT = (errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.EAGAIN, errno.EBUSY, errno.ENOMEM)
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# With fewer free bytes than this, a failure is put down to the disk.
LEAST_ROOM = 2**20


def explained(error: Exception) -> UserError | StageError | None:
    """Returns the error as the user should see it, or None if it can only be a bug."""
    if isinstance(error, UserError | StageError):
        return error
    if damage := damaged_warehouse(error):
        return damage
    number = error.errno if isinstance(error, OSError) else None
    if number in NO_ROOM:
        return no_room(os.strerror(number))
    if number in TRANSIENT or isinstance(error, ConnectionError | TimeoutError):
        return StageError(f"{error}. Running again is safe.")
    if isinstance(error, MemoryError | duckdb.OutOfMemoryException):
        return StageError(f"Memory ran out ({first_line(error)}). Lower engine.workers or shards.part_rows.")
    if isinstance(error, OSError | duckdb.IOException):
        return UserError(str(error))
    return None


def damaged_warehouse(error: Exception) -> UserError | None:
    """DuckDB checks each block that it reads, and reports a failure only in its message."""
    if not isinstance(error, duckdb.Error) or "Corrupt database file" not in str(error):
        return None
    return UserError(
        f"The warehouse is damaged ({first_line(error)}). Restore warehouse.duckdb from a backup, or move it away and "
        "run `premise publish`. `premise backfill` then ranks the past dates again."
    )


def no_room(cause: str) -> UserError:
    return UserError(
        f"The disk is full ({cause}). The published ranking is unchanged. "
        "Free some space, perhaps with `premise clean`, and run again."
    )


@contextmanager
def writing_with_native_code() -> Iterator[None]:
    """Wrap a call that writes through DuckDB or a Rust library. They report a full disk only in their message."""
    try:
        yield
    except (UserError, StageError):
        raise
    except Exception as error:
        for cause in map(os.strerror, NO_ROOM):
            if cause in str(error):
                raise no_room(cause) from error
        raise
