"""Tells a passing fault, which is tried again, from one that the user must mend."""

import errno

import duckdb

from model.errors import StageError, UserError, first_line

TRANSIENT = (errno.EIO, errno.ESTALE, errno.ETIMEDOUT, errno.EAGAIN, errno.EBUSY, errno.ENOMEM)
TRANSIENT_IN_S3 = ("NETWORK_CONNECTION", "SLOW_DOWN", "SERVICE_UNAVAILABLE", "INTERNAL_FAILURE", "REQUEST_TIMEOUT")
# With fewer free bytes than this, a failure is put down to the disk.
LEAST_ROOM = 2**20
# Libraries in C++ and Rust pass these on as words.
NO_ROOM = ("No space left on device", "Disk quota exceeded", "File too large", "database or disk is full")


def explained(error: Exception) -> UserError | StageError | None:
    """None for an error that can only be a bug."""
    if isinstance(error, UserError | StageError):
        return error
    text = str(error)
    if cause := next((words for words in NO_ROOM if words in text), None):
        return no_room(cause)
    if isinstance(error, OSError) and "AWS Error" in text:
        kind = StageError if any(word in text for word in TRANSIENT_IN_S3) else UserError
        return kind(f"The object store failed ({first_line(error)}). Check shards.url and the AWS_* variables.")
    if isinstance(error, ConnectionError | TimeoutError) or (isinstance(error, OSError) and error.errno in TRANSIENT):
        return StageError(f"{text}. Running again is safe.")
    if isinstance(error, MemoryError | duckdb.OutOfMemoryException):
        return StageError(f"Memory ran out ({first_line(error)}). Lower engine.workers or shards.part_rows.")
    return UserError(text) if isinstance(error, OSError | duckdb.IOException) else None


def no_room(cause: str) -> UserError:
    return UserError(
        f"The disk is full ({cause}). The published ranking is unchanged. "
        "Free some space, perhaps with `premise clean`, and run again."
    )
