import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from benchmarks.services import Cluster
from model.errors import StageError, UserError
from pipelines.engine.beam_pipeline import pipeline_of
from pipelines.engine.engine import Engine, cores
from pipelines.engine.settings import EngineSettings
from pipelines.engine.work import Cost, Item, Job
from pipelines.shards.folder import ShardFolder
from tests.pipelines.engine.work_items import perform
from tests.processes import alive, descendants, eventually, listening_addresses

pytestmark = pytest.mark.slow

HANGING_RUN = """
import sys
from pipelines.engine.engine import Engine
from pipelines.engine.settings import EngineSettings
from pipelines.engine.work import Cost, Item
from pipelines.workspace.workspace import Workspace
from tests.pipelines.engine.work_items import perform
engine = Engine(Workspace(sys.argv[1]), EngineSettings(workers=2))
engine.map("test", perform, [Item(("wait", sys.argv[2]), 1)] * 2, "rows", Cost(100))
"""


@pytest.fixture(autouse=True)
def workers_can_import_the_tests(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[3]))


def run(workspace, actions, workers, device="cpu", **settings):
    items = [Item((action, None), 1) for action in actions]
    engine = Engine(workspace, EngineSettings(workers=workers, **settings))
    return engine.map("test", perform, items, "rows", Cost(100, device=device))


def test_a_large_job_uses_every_core_and_gives_parts_in_order(workspace):
    names = [str(number) for number in range(2 * cores())]
    parts = run(workspace, names, workers=None)
    assert [part.name for part in parts] == names
    assert len({part.bucket for part in parts} - {os.getpid()}) == cores()


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [("die", StageError, "Beam process died"), ("refuse", UserError, "^Mend this.$"), ("crash", StageError, "a bug")],
)
def test_a_failed_worker_ends_the_stage(workspace, action, error, message):
    with pytest.raises(error, match=message):
        run(workspace, ["fine", action], workers=2)


def test_an_only_worker_tells_of_its_progress_in_the_runs_log(workspace, caplog):
    caplog.set_level("INFO", "premise")
    run(workspace, ["tell"], workers=2)
    assert caplog.messages.count("test: 5 rows after 10 s") == 1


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


def test_each_gpu_gets_one_worker_however_many_are_asked_for(workspace, monkeypatch):
    monkeypatch.setattr("pipelines.engine.engine.local_gpus", lambda wish: ["3", "5"])
    places = {(part.bucket, part.name) for part in run(workspace, ["where"] * 8, workers=4, device="auto")}
    assert sorted(gpu for _, gpu in places) == ["3", "5"]


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_asking_for_a_gpu_without_one_is_an_error(workspace):
    with pytest.raises(UserError, match=r"photos\.device is cuda"):
        run(workspace, ["fine"], workers=1, device="cuda")


@pytest.mark.parametrize(("device", "hinted"), [("auto", True), ("cpu", False)])
def test_the_accelerator_hint_is_on_work_that_wants_a_gpu(tmp_path, device, hinted):
    settings = EngineSettings(accelerator="type:nvidia-l4;count:1")
    pipeline = pipeline_of(Job(perform, 1, 1, ShardFolder.at(tmp_path), settings, device), [], FnApiRunner(), [])
    environments = pipeline.to_runner_api().components.environments.values()
    hints = {hint for environment in environments for hint in environment.resource_hints.values()}
    assert hints == ({b"type:nvidia-l4;count:1"} if hinted else set())


def test_a_runner_is_found_by_its_name_and_an_unknown_one_is_an_error(workspace):
    assert run(workspace, ["fine"], workers=1, runner="BundleBasedDirectRunner")[0].name == "fine"
    with pytest.raises(UserError, match=r"engine\.runner is locl"):
        run(workspace, ["fine"], workers=1, runner="locl")


def test_dataflow_names_the_extra_that_it_lacks(workspace, tmp_path, monkeypatch):
    """The extra is hidden even where it is installed, so that no job is ever submitted."""
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['google.auth'] = None")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{os.environ['PYTHONPATH']}")
    with pytest.raises(UserError, match=r'pip install "apache-beam\[gcp\]'):
        run(workspace, ["fine"], workers=1, runner="DataflowRunner")


def test_on_dask_gpu_work_goes_to_workers_with_that_resource_and_nothing_waits_for_ever(workspace, tmp_path):
    with Cluster(tmp_path) as cluster:
        on_dask = {"workers": None, "runner": "dask", "address": cluster.address}
        with pytest.raises(UserError, match="has no workers"):
            run(workspace, ["fine"], **on_dask)
        cluster.add_worker("plain", "--nthreads=3")
        with pytest.raises(UserError, match="--resources GPU=1"):
            run(workspace, ["fine"], device="cuda", **on_dask)
        cluster.add_worker("marked", "--nthreads=2", "--resources=GPU=1", environment={"CUDA_VISIBLE_DEVICES": "7"})
        assert {part.name for part in run(workspace, ["where"] * 12, device="cuda", **on_dask)} == {"7"}
        assert len({part.bucket for part in run(workspace, ["where"] * 12, **on_dask)}) == 2
        engine = Engine(workspace, EngineSettings(**on_dask))
        threads = [engine.workers_for(Cost(100, device=device)) for device in ("cpu", "auto")]
        assert threads == [3 + 2, 1]
        with pytest.raises(StageError, match="lost its workers"):
            run(workspace, ["die"], wait_seconds=1, **on_dask)
