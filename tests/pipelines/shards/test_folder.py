"""Reading a shard tells damage from a failed read, and never deletes anything."""

import errno
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from model.errors import StageError, UserError
from model.keys import KEY, key_of
from pipelines.cleaning.compaction import compacted
from pipelines.shards.folder import DamagedShardError, ShardFolder
from pipelines.shards.store import Store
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


def test_a_store_of_many_parts_finds_its_keys_in_one_file_or_else_in_the_parts(tmp_path):
    folder, keys = ShardFolder.at(tmp_path), pa.array([key_of(bytes([number])) for number in range(12)], KEY)
    parts = [Store(folder).write(0, pa.table({"key": keys[n : n + 1], "number": [n]})) for n in range(12)]
    Store(folder).commit(parts[:10], None)
    store = Store.open(folder)
    store = store.commit([store.write(0, pa.table({"key": keys[10:], "number": [10, 11]}))], None)
    assert Store.open(folder).joined == ((0, 10),)
    assert store.lookup(0, keys.take([11, 3]))["number"].to_pylist() == [11, 3]

    (joined,) = (tmp_path / "keys").iterdir()
    joined.unlink()
    assert store.keys(0, KEY) == keys
    compacted(store, lambda bucket: keys[1:], part_rows=1)
    (joined,) = (tmp_path / "keys").iterdir()
    assert folder.read(f"keys/{joined.name}")["key"].combine_chunks() == keys[1:]
