import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from model.errors import StageError, UserError
from pipelines.engine import runner
from pipelines.engine.local_pool import LocalPool
from pipelines.engine.settings import EngineSettings
from tests.pipelines.engine.work_items import perform
from tests.processes import alive, descendants, eventually

HANGING_RUN = """
import sys
from pipelines.engine.local_pool import LocalPool
from tests.pipelines.engine.work_items import perform
list(LocalPool(2, 1).map("test", perform, [("wait", sys.argv[1])] * 2))
"""


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[3]))
    pool = LocalPool(2, 1)
    yield pool
    pool.close()


def run(pool, *actions):
    return list(pool.map("test", perform, [(action, None) for action in actions]))


def test_the_same_processes_serve_one_stage_after_another_until_it_is_closed(pool):
    first, second = run(pool, "a", "print", "c", "d"), run(pool, "e", "f")
    assert [part.name for part in first + second] == ["a", "print", "c", "d", "e", "f"]
    workers = [psutil.Process(pid) for pid in {part.bucket for part in first + second} - {os.getpid()}]
    assert len(workers) == 2
    pool.close()
    assert not alive(workers)


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [("die", StageError, "engine.workers = 1"), ("refuse", UserError, "^Mend this.$"), ("crash", StageError, "a bug")],
)
def test_a_failure_ends_the_stage_without_waiting_for_later_items(pool, tmp_path, action, error, message):
    with pytest.raises(error, match=message):
        list(pool.map("test", perform, [(action, None), *[("wait", tmp_path)] * 3]))
    assert not pool.is_running
    assert run(pool, "fine")[0].name == "fine"


def test_ctrl_c_is_left_to_the_run(pool):
    workers = {part.bucket for part in run(pool, "a", "b")}
    for pid in workers:
        os.kill(pid, signal.SIGINT)
    assert {part.bucket for part in run(pool, "c", "d")} == workers


def test_its_processes_die_with_their_run(pool, tmp_path):
    parent = subprocess.Popen([sys.executable, "-c", HANGING_RUN, tmp_path])
    try:
        eventually(lambda: len(list(tmp_path.iterdir())) == 2)
        family = descendants(parent.pid)
    finally:
        parent.kill()
        parent.wait()
    assert len(family) == 2
    assert eventually(lambda: not alive(family), seconds=60)


@pytest.mark.parametrize(
    ("settings", "seconds", "device", "is_used"),
    [
        ({}, 5, "cpu", True),
        ({}, 1, "cpu", False),
        ({"workers": 1}, 5, "cpu", False),
        ({}, 5, "auto", False),
        ({"device": "cpu"}, 5, "auto", True),
    ],
)
def test_it_gets_neither_tiny_work_nor_work_for_a_gpu(workspace, monkeypatch, settings, seconds, device, is_used):
    monkeypatch.setattr(runner, "cores", lambda: 4)
    monkeypatch.setattr(runner, "has_gpu_driver", lambda: True)
    assert runner.Engine(workspace, EngineSettings(**settings)).is_for_pool(seconds, device) == is_used
