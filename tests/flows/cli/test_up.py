"""`premise up`, with its own real server and worker, driven by Prefect's command line."""

import os
import shutil
import socket
import subprocess
from datetime import date
from pathlib import Path

import pytest

from pipelines.demo.synthetic import write_catalogue
from tests.prefect_api import posted
from tests.processes import BIN, alive, descendants, eventually, listening_addresses, premise_up, query, run
from tests.tiny_encoders import as_options

pytestmark = pytest.mark.slow

SETTINGS = """
ranker = "premise"
preset = "tiny"
training.max_steps = 10
encoders.enabled = false
sources.reviews = ["../shop"]
schedule = { hour = 4, timezone = "Asia/Jakarta" }
"""
NAMES = {"nightly-rank", "ingest", "tokenize", "embed", "regions", "train", "score", "publish", "backfill", "study"}
NAMES |= {"deliver", "encoders"}


def deployments(environment):
    kept = ("entrypoint", "work_pool_name", "work_queue_name", "parameters", "parameter_openapi_schema", "description")
    return {
        found["name"]: {
            **{key: found[key] for key in kept},
            "pull": found["pull_steps"] or [],
            "limit": (found["global_concurrency_limit"] or {}).get("limit"),
            "schedules": [(s["schedule"]["cron"], s["schedule"]["timezone"]) for s in found["schedules"]],
        }
        for found in posted(environment["PREFECT_API_URL"], "deployments/filter")
    }


def test_a_deployment_run_ranks_into_duckdb(tmp_path, prefect_server):
    write_catalogue(tmp_path / "shop", products=12, reviews=10, photos=False)
    (workspace := tmp_path / "work space").mkdir()
    (workspace / "premise.toml").write_text(SETTINGS.replace('"premise"', '"length"'))

    with premise_up(workspace) as (up, environment):
        command = ["prefect", "deployment", "run", "--watch", "--watch-interval", "1"]
        parameters = ["-p", "as_of=2025-03-01", "-p", 'settings={"ranker": "premise"}']
        run(*command, "nightly-rank/nightly-rank", *parameters, environment=environment)
        assert query(workspace, "SELECT as_of, ranker, reviews_ranked FROM runs") == [
            (date(2025, 3, 1), "premise", 120)
        ]
        assert query(workspace, "SELECT count(*), max(rank) FROM top_reviews") == [(120, 10)]
        run(*command, "regions/regions", "-p", "force=true", environment=environment)

        made = deployments(environment)
        family = descendants(up.pid)
        assert listening_addresses(family) == {"127.0.0.1"}
    assert up.returncode == 0
    assert eventually(lambda: not alive(family), seconds=60)

    assert made.keys() == NAMES
    assert (made["nightly-rank"]["schedules"], made["nightly-rank"]["limit"]) == ([("0 4 * * *", "Asia/Jakarta")], None)
    made["nightly-rank"]["schedules"] = [("0 2 * * *", "UTC")]
    shutil.copy(Path(__file__).parents[3] / "prefect.yaml", tmp_path)
    own = prefect_server | {"PREMISE_WORKSPACE": str(workspace)}
    run("prefect", "work-pool", "create", "premise", "--type", "process", "--overwrite", environment=own)
    run("prefect", "--no-prompt", "deploy", "--all", environment=own, cwd=tmp_path)
    assert deployments(prefect_server) == made


def test_a_second_workspace_gets_a_servers_deployments_only_once_the_first_is_gone(tmp_path, monkeypatch):
    first, second = tmp_path / "first", tmp_path / "elsewhere" / "second"
    second.mkdir(parents=True)
    with premise_up(first) as (_, environment):

        def served():
            return {found["parameters"]["workspace"] for found in deployments(environment).values()}

        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        with pytest.raises(AssertionError, match=r"nights of .*first, .* unset PREFECT_API_URL"), premise_up(second):
            pass
        assert served() == {str(first)}

        (first / "premise.toml").unlink()
        with premise_up(second):
            assert served() == {str(second)}


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("premise", "up", "--port", taken.getsockname()[1], cwd=tmp_path, status=1)
    assert "--port" in done.stderr


def test_regions_encoders_and_training_go_to_the_gpu_pool_and_a_missing_worker_is_named(tmp_path, tiny_encoders):
    write_catalogue(tmp_path / "shop", products=6, reviews=8)
    (workspace := tmp_path / "workspace").mkdir()
    pools = 'pools = { regions = "gpu", encoders = "gpu", train = "gpu" }'
    (workspace / "premise.toml").write_text(f"{SETTINGS}photos.size = 64\n{pools}")
    tokenize = ["premise", "tokenize", *as_options(tiny_encoders)]
    assert "PREFECT_API_URL" in run("premise", "worker", "--pool", "gpu", cwd=tmp_path, status=1).stderr

    with premise_up(workspace) as (_, environment):
        api, here = environment["PREFECT_API_URL"], {"environment": environment, "cwd": tmp_path}
        assert "premise worker --pool gpu" in run("premise", "regions", status=1, **here).stderr
        with subprocess.Popen([BIN / "premise", "worker", "--pool", "gpu"], env=os.environ | environment) as worker:
            try:
                eventually(lambda: posted(api, "work_pools/gpu/workers/filter"))
                done = run("premise", "rank", **here)
                assert "encoders: handed to the work pool gpu" in run(*tokenize, **here).stderr
            finally:
                worker.terminate()
        assert "Warning" not in (again := run(*tokenize, **here)).stderr + again.stdout
        handed = posted(api, "flow_runs/filter", {"work_pools": {"name": {"any_": ["gpu"]}}})
    assert [found["state_name"] for found in handed] == ["Completed"] * 4
    assert list(workspace.glob("models/*/reading/reading.json"))
    assert "train: step" not in done.stderr
    assert "product photos with review photos" in done.stdout
    assert query(workspace, "SELECT DISTINCT status FROM photos") == [("ok",)]
    assert worker.returncode == 0
