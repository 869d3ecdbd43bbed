import os

import pytest

from model.errors import UserError
from pipelines.workspace import atomic
from pipelines.workspace.workspace import Workspace


@pytest.mark.parametrize("mode", [0o660, 0o600, 0o444])
def test_a_replaced_file_keeps_its_mode_owner_and_group(tmp_path, mode):
    path = tmp_path / "overrides.csv"
    path.write_text("old")
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    path.chmod(mode)
    before = path.stat()
    with atomic.draft_file(path) as draft:
        draft.write_text("new")
        assert draft.stat().st_mode & 0o077 == 0
    after = path.stat()
    assert path.read_text() == "new"
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)


def test_a_new_file_has_the_usual_mode_and_its_draft_is_safe_from_sweeping(tmp_path):
    (tmp_path / "usual").touch()
    with atomic.draft_file(tmp_path / "new"):
        atomic.remove_drafts(tmp_path)
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "usual").stat().st_mode


@pytest.mark.parametrize("name", ["back\\slash", os.fsdecode(b"caf\xe9")], ids=["backslash", "latin-1"])
def test_a_path_that_duckdb_cannot_open_is_no_workspace(tmp_path, name):
    with pytest.raises(UserError, match="Name another folder"):
        Workspace(tmp_path / name)
