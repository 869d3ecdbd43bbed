"""Alerts for runs that could not send their own, and the heartbeat."""

import json
import signal
from datetime import timedelta

import httpx
import pytest
from prefect import get_client
from prefect.client.schemas.actions import DeploymentUpdate
from prefect.states import Pending

from flows.cli import deployments
from flows.runtime import watch
from flows.settings import settings_file
from tests.web import answer, web_server


def test_a_killed_command_shows_in_status_and_the_next_run_announces_it_once(shop, messages):
    with shop.workspace.lock("ingest"):
        killed = shop.premise.run("rank", workspace=shop.root, kill_when=lambda log: "Waiting for another run" in log)
    assert killed.returncode == -signal.SIGKILL
    failure = json.loads(shop.command("status", "--format", "json", status=1).stdout)["last_failure"]
    assert "stopped or killed" in failure["why"]
    for _ in range(2):
        shop.flow("ingest").result()
    assert [message["subject"] for message in messages] == ["premise-rank: nightly-rank crashed"]
    seen = httpx.get(f"{shop.environment['PREFECT_API_URL']}/flow_runs/{failure['run_id']}").json()
    assert seen["state_name"] == "Crashed"


def test_a_night_holds_no_lease_and_one_that_died_while_starting_gives_its_slot_back(shop, messages, monkeypatch):
    def start_what_a_worker_is_offered():
        offered = [found.flow_run for found in client.get_scheduled_flow_runs_for_work_pool("premise")]
        due = [night for night in offered if night.id in nights]
        states = [client.set_flow_run_state(night.id, Pending()).state for night in due]
        # Prefect would end a night whose lease is lost, as it is when the server restarts.
        assert not any(state.state_details.deployment_concurrency_lease_id for state in states)
        return len(states)

    monkeypatch.setattr(deployments, "FLOWS", {"nightly-rank": deployments.FLOWS["nightly-rank"]})
    deployments.deploy(shop.workspace, settings_file.load(shop.workspace), {})
    with get_client(sync_client=True) as client:
        deployment = client.read_deployment_by_name("nightly-rank/nightly-rank").id
        try:
            client.update_deployment(deployment, DeploymentUpdate(concurrency_limit=1))  # as an earlier release did
            deployments.deploy(shop.workspace, settings_file.load(shop.workspace), {})
            nights = [client.create_flow_run_from_deployment(deployment).id for _ in range(2)]
            assert [start_what_a_worker_is_offered(), start_what_a_worker_is_offered()] == [1, 0]
            watching = watch.Watch(shop.workspace, {}, is_server_local=False)
            watching.look()
            assert messages == []
            monkeypatch.setattr(watch, "STARTING", timedelta(0))
            watching.look()
            assert (len(messages), start_what_a_worker_is_offered()) == (1, 1)
            assert len(client.read_automations()) == 2
            monkeypatch.setattr(watch, "set_automations", lambda *_: pytest.fail("Nothing has changed"))
            watching.look(timedelta(hours=1))
        finally:
            client.delete_deployment(deployment)


def test_an_alert_that_reached_nobody_is_sent_later_and_once(shop, messages):
    unreachable = {"notify.blocks": ["custom-webhook/absent"], "sources.reviews": ["absent.csv"]}
    assert shop.flow("nightly-rank", settings=unreachable).is_failed()
    for _ in range(2):
        watch.Watch(shop.workspace, {}, is_server_local=True).look()
    assert ["absent.csv" in message["body"] for message in messages] == [True]


@pytest.mark.parametrize(("status", "calls"), [(200, 1), (503, 3)])
def test_only_tonights_good_night_calls_the_heartbeat_address(shop, status, calls):
    with web_server() as monitor:
        monitor.answers["/secret"] = [answer(status)]
        shop.set({"notify.heartbeat_url": f"{monitor.url}/secret"})
        shop.night("2025-03-01")
        assert shop.flow("nightly-rank", settings={"sources.reviews": ["absent.csv"]}).is_failed()
        assert monitor.asked == []
        warnings = shop.night().warnings
    assert len(monitor.asked) == calls
    assert ["HTTP 503" in warning and "secret" not in warning for warning in warnings] == [True] * (status == 503)
