import os
import subprocess
import sys
from pathlib import Path

import pytest

from model.errors import StageError, UserError
from pipelines.engine.runner import Engine, EngineSettings, cores
from pipelines.engine.work import Item
from tests.pipelines.work_items import perform
from tests.processes import alive, descendants, eventually, listening_addresses

HANGING_RUN = """
import sys
from pipelines.engine.runner import Engine, EngineSettings
from pipelines.engine.work import Item
from pipelines.workspace import Workspace
from tests.pipelines.work_items import perform
engine = Engine(Workspace(sys.argv[1]), EngineSettings(workers=2))
engine.run("test", perform, [Item(("wait", sys.argv[2]), 1)] * 2, "rows", 1)
"""


@pytest.fixture(autouse=True)
def workers_can_import_the_tests(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


def run(workspace, actions, workers, rows=1):
    items = [Item((action, None), rows) for action in actions]
    return Engine(workspace, EngineSettings(workers=workers)).run("test", perform, items, "rows", per_second=1)


def test_a_large_job_uses_every_core_and_gives_parts_in_order(workspace):
    names = [str(number) for number in range(2 * cores())]
    parts = run(workspace, names, workers=None, rows=1000)
    assert [part.name for part in parts] == names
    assert len({part.bucket for part in parts} - {os.getpid()}) == cores()


def test_nothing_to_do_starts_no_pipeline(workspace):
    assert run(workspace, [], workers=2) == []
    assert not workspace.root.exists()


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [("die", StageError, "Beam process died"), ("refuse", UserError, "^Mend this.$"), ("crash", StageError, "a bug")],
)
def test_a_failed_worker_ends_the_stage(workspace, action, error, message):
    with pytest.raises(error, match=message):
        run(workspace, ["fine", action], workers=2)


def test_workers_listen_on_loopback_only_and_die_with_their_run(workspace, tmp_path):
    (started := tmp_path / "started").mkdir()
    parent = subprocess.Popen([sys.executable, "-c", HANGING_RUN, workspace.root, started])
    try:
        eventually(lambda: len(list(started.iterdir())) == 2)
        family = descendants(parent.pid)
        assert listening_addresses(family) == {"127.0.0.1"}
    finally:
        parent.kill()
        parent.wait()
    assert eventually(lambda: not alive(family), seconds=60)
