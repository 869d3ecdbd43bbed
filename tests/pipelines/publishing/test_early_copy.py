"""The copy of the warehouse that a night begins before it publishes."""

import stat
from types import SimpleNamespace

import duckdb
import pytest

from pipelines.warehouse import early_copy
from pipelines.warehouse.early_copy import copying_early
from pipelines.warehouse.replacing import replacing
from tests.processes import query


@pytest.fixture(autouse=True)
def warehouse_with_a_note(workspace, monkeypatch):
    monkeypatch.setattr(early_copy, "LEAST_BYTES", 0)
    monkeypatch.setattr("pipelines.workspace.stamps.SETTLING_SECONDS", 0)
    with replacing(workspace, 0) as warehouse:
        warehouse.execute("CREATE TABLE notes AS SELECT 'first' AS note")


def notes_after_publishing(workspace, copy):
    with replacing(workspace, 0, copy=copy) as warehouse:
        warehouse.execute("INSERT INTO notes VALUES ('night')")
    return {note for (note,) in query(workspace.root, "FROM notes")}


def test_the_copy_becomes_the_warehouse(workspace):
    with copying_early(workspace) as copy:
        assert copy.is_whole.result()
        inode = copy.target.stat().st_ino
        assert notes_after_publishing(workspace, copy) == {"first", "night"}
    assert workspace.warehouse.stat().st_ino == inode


@pytest.mark.parametrize("ending", ["CHECKPOINT", "PRAGMA disable_checkpoint_on_shutdown"])
def test_what_an_analyst_writes_meanwhile_is_kept(workspace, ending):
    with copying_early(workspace) as copy:
        assert copy.is_whole.result()
        with duckdb.connect(workspace.warehouse) as analyst:
            analyst.execute("INSERT INTO notes VALUES ('analyst')").execute(ending)
        assert notes_after_publishing(workspace, copy) == {"first", "analyst", "night"}


def test_what_another_run_publishes_meanwhile_is_kept(workspace):
    with copying_early(workspace) as copy:
        assert copy.is_whole.result()
        with replacing(workspace, 0) as warehouse:
            warehouse.execute("INSERT INTO notes VALUES ('other')")
        assert notes_after_publishing(workspace, copy) == {"first", "other", "night"}


@pytest.mark.parametrize("script", ['#!/bin/sh\necho half > "$3"\nexit 1\n', None])
def test_publishing_does_without_a_copy_that_failed_or_could_not_begin(workspace, tmp_path, monkeypatch, script):
    monkeypatch.setenv("PATH", str(tmp_path))
    if script:
        (tmp_path / "nice").write_text(script)
        (tmp_path / "nice").chmod(0o755)
    with copying_early(workspace) as copy:
        assert (copy is None) == (script is None)
        assert notes_after_publishing(workspace, copy) == {"first", "night"}


def test_a_night_that_fails_leaves_no_copy(workspace):
    with pytest.raises(KeyError), copying_early(workspace) as copy:
        raise KeyError
    assert copy.is_whole.done()
    assert not copy.target.exists()


def test_a_linked_warehouse_is_copied_only_beside_its_target(workspace, tmp_path):
    workspace.warehouse.symlink_to(workspace.warehouse.rename(tmp_path / "elsewhere.duckdb"))
    with copying_early(workspace) as copy:
        assert copy is None


def test_a_nearly_full_disk_keeps_its_room_for_ingest(workspace, monkeypatch):
    room = SimpleNamespace(free=2 * workspace.warehouse.stat().st_size)
    monkeypatch.setattr("shutil.disk_usage", lambda path: room)
    with copying_early(workspace) as copy:
        assert copy is None


def test_the_copy_of_a_read_only_warehouse_can_be_written(workspace):
    workspace.warehouse.chmod(0o444)
    with copying_early(workspace) as copy:
        assert copy.is_whole.result()
        assert copy.target.stat().st_mode & stat.S_IWUSR
