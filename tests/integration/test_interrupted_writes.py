"""A write to S3 that is interrupted leaves the old object or the new one, also after its process has ended."""

import subprocess
import sys

import pytest

from pipelines.shards.folder import ShardFolder

pytestmark = pytest.mark.integration

OLD, NEW = b"last night's pages", b"n" * 12_000_000  # More than one part of an upload.
WRITER = f"""
import gc, signal, sys, threading, time
from pipelines.shards.folder import ShardFolder

url, trouble = sys.argv[1:]
folder = ShardFolder.at_url(url)
store = folder.filesystem
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))

class Failing:
    def __init__(self, stream):
        self.stream, self.close = stream, stream.close
    def __enter__(self):
        return self
    def __exit__(self, *_):
        self.close()
    def write(self, content):
        self.stream.write(content[:-1])
        raise MemoryError

class Troubled:
    def open_output_stream(self, *arguments, **options):
        stream = store.open_output_stream(*arguments, **options)
        if trouble == "error":
            return Failing(stream)
        signal.pthread_kill(threading.main_thread().ident, getattr(signal, trouble))
        time.sleep(0.1)
        return stream

ShardFolder.filesystem = Troubled()
try:
    folder.write_bytes("pages.csv", b"n" * {len(NEW)})
except BaseException as error:
    print(type(error).__name__)
gc.collect()
"""


@pytest.mark.parametrize(
    ("trouble", "raised"), [("SIGINT", "KeyboardInterrupt"), ("SIGTERM", "SystemExit"), ("error", "MemoryError")]
)
def test_a_live_object_is_never_empty_or_cut(s3, trouble, raised):
    s3.put("site/pages.csv", OLD)
    command = [sys.executable, "-c", WRITER, s3.url("site"), trouble]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout.strip()) == (0, raised), done.stderr
    assert len(s3.get("site/pages.csv")) in (len(OLD), len(NEW))
    assert list(ShardFolder.at_url(s3.url("site")).sizes()) == ["pages.csv"]


@pytest.mark.parametrize("content", [b"", NEW], ids=["empty", "large"])
def test_a_file_is_uploaded_whole(s3, tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    ShardFolder.at_url(s3.url("uploads")).upload("file", tmp_path / "file")
    assert s3.get("uploads/file") == content
