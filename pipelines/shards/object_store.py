"""Opens S3, and puts its errors in plain words. Shards, sources and deliveries all reach it here."""

import ctypes
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

import pyarrow as pa
from pyarrow import fs

from model.errors import StageError, UserError, first_line

# Arrow gives an error's kind only as text. An answer to HEAD has no body, so it has a status and no name.
TRANSIENT = re.compile(
    r"NETWORK_CONNECTION|SLOW_DOWN|SERVICE_UNAVAILABLE|INTERNAL_FAILURE|REQUEST_TIMEOUT|HTTP status 5"
)
# A question mark that no `name=` follows belongs to a glob.
URL = re.compile(r"s3://(?P<path>.*?)(?P<options>\?\w+=.*)?", re.IGNORECASE | re.DOTALL)
CONTENT_TYPES = {"json": "application/json; charset=utf-8", "html": "text/html; charset=utf-8", "jpg": "image/jpeg"}


def split(url: str) -> tuple[str, str]:
    """Returns BUCKET/KEY, and the options with their question mark."""
    found = URL.fullmatch(url)
    if found is None:
        raise UserError(f"{url} is no S3 address. Write s3://BUCKET/PATH.")
    return found["path"].rstrip("/"), found["options"] or ""


def bucket_url(path: str, options: str) -> str:
    """Returns the URL of the bucket that holds BUCKET/KEY."""
    return f"s3://{path.partition('/')[0]}{options}"


@cache
def opened(url: str, setting: str) -> tuple[fs.FileSystem, str]:
    try:
        return fs.FileSystem.from_uri(url)
    except (OSError, pa.ArrowException) as error:
        kind = StageError if TRANSIENT.search(str(error)) else UserError
        raise kind(f"Cannot open {setting}, {url} ({error}). Check it, and the AWS_* variables.") from error


@contextmanager
def bucket_of(url: str, setting: str) -> Iterator[fs.FileSystem]:
    """Yields the file system that holds the URL's bucket. Its paths are those that `split` gives."""
    with plain_errors(setting):
        yield opened(bucket_url(*split(url)), setting)[0]


def put(filesystem: fs.FileSystem, path: str, content: bytes | pa.Buffer) -> None:
    """Replaces an object whole, or leaves it as it was.

    Arrow cannot abort a stream: closing or collecting one publishes whatever it has been given. So the stream lives
    in a thread of its own, which neither Ctrl-C nor a signal's handler interrupts.
    """

    def write() -> None:
        kind = CONTENT_TYPES.get(path.rpartition(".")[2])
        stream = filesystem.open_output_stream(path, metadata={"Content-Type": kind} if kind else None)
        try:
            stream.write(content)
        except BaseException:
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(stream))  # So it is never collected, not even on exit.
            raise
        stream.close()

    with ThreadPoolExecutor(1) as thread:
        thread.submit(write).result()


@contextmanager
def plain_errors(setting: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno or isinstance(error, FileNotFoundError):
            raise
        message = f"The object store failed ({first_line(error)}). Check {setting} and the AWS_* variables."
        raise (StageError(message) if TRANSIENT.search(message) else UserError(message)) from error
