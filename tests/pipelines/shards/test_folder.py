"""Reading a shard tells damage from a failed read, and never deletes anything."""

import errno
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from model.errors import StageError, UserError
from pipelines.shards.folder import DamagedShardError, ShardFolder
from pipelines.stages.repair import discarding_damaged_shards

NAME = "tokens/0123/bucket-000/part.parquet"
ROWS = pa.table({"key": [1, 2, 3]})


@pytest.fixture
def shards(workspace):
    workspace.shard_folder.write(NAME, ROWS)
    return workspace.shard_folder


def failing(error):
    def fail(*arguments, **options):
        raise error

    return fail


def test_reading_a_damaged_shard_names_it_and_leaves_it(workspace, shards):
    (workspace.shards / NAME).write_bytes(b"not Parquet")
    with pytest.raises(DamagedShardError, match=NAME):
        shards.read(NAME)
    assert shards.rows_in(NAME) is None
    assert shards.has(NAME)


def test_a_read_that_fails_once_is_no_damage(shards, monkeypatch):
    def first_try_fails(*arguments, **options):
        monkeypatch.setattr(pq, "ParquetFile", real)
        raise OSError("The stream ended early")

    real = pq.ParquetFile
    monkeypatch.setattr(pq, "ParquetFile", first_try_fails)
    assert shards.read(NAME) == ROWS


@pytest.mark.parametrize("error", [OSError("The stream ended early"), OSError(errno.EIO, "Input/output error")])
def test_a_shard_that_cannot_be_fetched_is_kept(workspace, shards, monkeypatch, error):
    with monkeypatch.context() as patched:
        patched.setattr(pq, "ParquetFile", failing(error))
        patched.setattr(ShardFolder, "read_bytes", failing(error))
        with pytest.raises(OSError, match=r"early|Input"), discarding_damaged_shards(workspace):
            shards.read(NAME)
    assert shards.read(NAME) == ROWS


def test_a_shard_that_another_run_has_mended_is_kept(workspace, shards):
    (workspace.shards / NAME).write_bytes(b"not Parquet")
    with suppress(DamagedShardError), discarding_damaged_shards(workspace):
        try:
            shards.read(NAME)
        finally:
            shards.write(NAME, ROWS)
    assert shards.read(NAME) == ROWS


@pytest.mark.parametrize(("kind", "expected"), [("SLOW_DOWN", StageError), ("ACCESS_DENIED", UserError)])
def test_an_object_stores_errors_are_transient_or_the_users(monkeypatch, kind, expected):
    class Refusing:
        get_file_info = open_input_stream = failing(OSError(f"AWS Error {kind} during HeadObject operation"))

    monkeypatch.setattr(ShardFolder, "filesystem", Refusing())
    shards = ShardFolder("bucket/shards", "s3://bucket/shards")
    for call in (shards.sizes, shards.manifest):
        with pytest.raises(expected, match="The object store failed"):
            call()
