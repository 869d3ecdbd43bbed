"""How the warehouse's large tables are written and copied."""

import os

import duckdb
import pyarrow as pa
import pytest

from pipelines.warehouse import copying
from pipelines.warehouse.appending import ROW_GROUP, appending
from pipelines.warehouse.memory import bound_memory
from pipelines.warehouse.replacing import replacing

GROUPS = (
    "SELECT sum(count) FROM pragma_storage_info('t') WHERE segment_type = 'BIGINT' GROUP BY row_group_id ORDER BY 1"
)


def test_rows_keep_their_order_and_fill_whole_row_groups(workspace):
    with replacing(workspace, 0) as warehouse:
        warehouse.execute("CREATE TABLE t (n BIGINT)")
        with appending(warehouse, "t") as append:
            for start in range(0, 300_000, 10_000):
                append(pa.table({"n": pa.arange(start, start + 10_000)}))
        assert warehouse.execute(GROUPS).fetchall() == [(300_000 - 2 * ROW_GROUP,), (ROW_GROUP,), (ROW_GROUP,)]
        assert warehouse.execute("SELECT count_if(n = rowid) FROM t").fetchall() == [(300_000,)]


def test_a_fault_of_the_writing_thread_reaches_the_caller():
    with duckdb.connect() as warehouse:
        warehouse.execute("CREATE TABLE t (n BIGINT NOT NULL)")
        with pytest.raises(duckdb.ConstraintException), appending(warehouse, "t") as append:
            append(pa.table({"n": pa.nulls(ROW_GROUP, pa.int64())}))


def test_long_texts_and_a_users_index_get_memory_of_their_own():
    def mebibytes(**written):
        bound_memory(warehouse, **written)
        return warehouse.execute("SELECT current_setting('memory_limit')").fetchall()[0][0].removesuffix(" MiB")

    with duckdb.connect(config={"threads": 64}) as warehouse:
        assert mebibytes(rows=10**9) == "476.8"
        assert mebibytes(rows=10**9, row_bytes=1024) == "956.8"
        warehouse.execute("CREATE TABLE t (n BIGINT PRIMARY KEY)")
        assert mebibytes(rows=2**20) == "626.8"


def test_a_disk_that_clones_is_not_copied_to(tmp_path, monkeypatch):
    (tmp_path / "source").write_bytes(b"content")
    with (tmp_path / "source").open("rb") as source:
        copying.copy_into(source, tmp_path / "copy")
        monkeypatch.setattr(
            copying.fcntl, "ioctl", lambda file, request, descriptor: os.write(file.fileno(), b"shared")
        )
        copying.copy_into(source, tmp_path / "clone")
    assert [(tmp_path / name).read_bytes() for name in ("copy", "clone")] == [b"content", b"shared"]
