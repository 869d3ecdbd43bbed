"""A command that needs no Prefect server starts none."""

import json
import signal
import subprocess
import sys

import pytest

from flows.cli import launch
from flows.cli.status import status as show_status
from flows.runtime.last_failure import KILLED
from flows.settings import settings_file
from model.errors import UserError
from pipelines.workspace.running import dead_runs


class ServerWantedError(Exception):
    pass


@pytest.fixture
def rank(shop, monkeypatch):
    def refuse(workspace):
        raise ServerWantedError

    monkeypatch.setattr(launch, "prefect_api", refuse)
    monkeypatch.setattr(launch, "use_workspaces_home", lambda workspace: None)
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    return lambda **overrides: launch.launch("nightly-rank", shop.workspace, overrides)


def status(shop, capsys):
    capsys.readouterr()
    show_status(shop.workspace, settings_file.load(shop.workspace), as_json=True)
    return json.loads(capsys.readouterr().out)


def test_status_and_the_report_tell_of_a_flagged_run_and_of_a_failed_one(shop, rank, capsys, monkeypatch):
    shop.set({"report.nightly": True})
    with monkeypatch.context() as patched:
        patched.setattr("flows.nightly_rank_flow.guard_step", lambda run, _: run.flag("the moon is full"))
        assert rank().counts["reviews_ranked"] == 144
    assert [run["flags"] for run in status(shop, capsys)["runs"]] == ["the moon is full"]
    assert "the moon is full" in shop.workspace.report.read_text()

    shop.export(shop.rows[:20])
    with pytest.raises(UserError, match="shrank"):
        rank()
    assert "shrank" in status(shop, capsys)["last_failure"]["why"]
    assert "shrank" in shop.workspace.report.read_text()


def test_one_that_is_told_to_stop_says_so_and_leaves_nothing_to_settle(shop, rank, capsys, monkeypatch):
    rank()
    monkeypatch.setattr("flows.nightly_rank_flow.guard_step", lambda *_: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(KeyboardInterrupt):
        rank()
    assert dead_runs(shop.workspace) == []
    assert status(shop, capsys)["last_failure"]["why"] == KILLED


def test_it_does_without_prefect(shop):
    code = "import sys; from flows.cli.app import app; app(standalone_mode=False); print('prefect' in sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code, "rank", "--workspace", shop.root], text=True)
    assert printed.startswith("Ranked 144 reviews")
    assert printed.endswith("False\n")


@pytest.mark.parametrize(
    "settings", [{"notify.blocks": ["slack-webhook/ops"]}, {"export.password_block": "shop"}, {"pools.train": "gpu"}]
)
def test_blocks_and_pools_need_the_server(rank, settings):
    with pytest.raises(ServerWantedError):
        rank(**settings)
