"""`premise up` and `premise worker`: a server with its pools and deployments, and workers, until they are stopped."""

import itertools
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from flows.runtime.lifeline import lifeline
from flows.runtime.server import prefect_api
from flows.settings import settings_file
from flows.settings.settings import POOL, Settings
from model.errors import UserError
from model.progress import log
from pipelines.engine.process_group import process_group, python_module
from pipelines.workspace.workspace import SETTINGS_FILE, Workspace, is_same_file

WATCH_SECONDS = 30
NIGHTS = "nightly-rank/nightly-rank"


def up(workspace: Workspace, port: int, overrides: dict[str, Any]) -> None:
    """Starts a server, deploys the flows and runs a worker, until either process stops."""
    settings = settings_file.load(workspace, overrides)
    settings_file.create(workspace)
    if not settings.sources.reviews:
        log.warning("This workspace has no review files yet. Name them with `premise ingest REVIEWS...`.")
    with prefect_api(workspace, port) as server:
        from flows.cli.deployments import deploy
        from flows.runtime.watch import Watch

        # In the workspace's own database, another path is the one that it was copied or moved from.
        if server is None or not _has_own_database(workspace):
            _require_no_other_workspace(workspace)
        deploy(workspace, settings, overrides)
        with Watch(workspace, overrides, is_server_local=server is not None) as watch, _worker(POOL) as worker:
            _print_instructions(workspace, settings, is_server_local=server is not None)
            for second in itertools.count(1):
                if worker.poll() is not None:
                    break
                if server is not None and server.poll() is not None:
                    raise UserError(f"The Prefect server stopped. See its log in {workspace.prefect}")
                if second % WATCH_SECONDS == 0:
                    watch.look()
                time.sleep(1)
    raise UserError("The Prefect worker stopped. Its log is above; run `premise up` again.")


def work(workspace: Workspace, pool: str) -> None:
    """Runs a worker for one pool of an existing server, until it stops."""
    if not os.environ.get("PREFECT_API_URL"):
        raise UserError(
            "A worker needs the server of `premise up`. Set PREFECT_API_URL to it, "
            "as in http://127.0.0.1:4200/api; from another machine, through an SSH tunnel."
        )
    with prefect_api(workspace):
        from prefect import get_client

        with get_client(sync_client=True) as client:
            pools = sorted(known.name for known in client.read_work_pools())
        if pool not in pools:
            raise UserError(
                f"The server has no work pool {pool!r}, only {', '.join(pools) or 'none'}. Run `premise up`."
            )
        with _worker(pool) as worker:
            print(f"Working for the pool {pool}. Ctrl-C stops it.", flush=True)
            worker.wait()
    raise UserError("The Prefect worker stopped. Its log is above; run `premise worker` again.")


def _has_own_database(workspace: Workspace) -> bool:
    return is_same_file(Path(os.environ["PREFECT_HOME"]).expanduser(), workspace.prefect)


def _require_no_other_workspace(workspace: Workspace) -> None:
    """A server has one set of deployments, so deploying would stop the nights of the workspace that has them."""
    from prefect import get_client
    from prefect.exceptions import ObjectNotFound

    # What this user may not look at, as in another's home, is taken to exist.
    with suppress(ObjectNotFound, FileNotFoundError, NotADirectoryError), get_client(sync_client=True) as client:
        other = Path(client.read_deployment_by_name(NIGHTS).parameters.get("workspace") or workspace.root)
        with suppress(PermissionError):
            (other / SETTINGS_FILE).stat()
        if not is_same_file(other, workspace.root):
            raise UserError(
                f"This Prefect server runs the nights of {other}, and can serve only one workspace. "
                "For a server of this one's own, unset PREFECT_API_URL and PREFECT_HOME, and choose another --port. "
                f"To stop the other's nights and take over, first run `prefect deployment delete {NIGHTS}`."
            )


def _print_instructions(workspace: Workspace, settings: Settings, is_server_local: bool) -> None:
    url = os.environ["PREFECT_API_URL"]
    schedule = settings.schedule
    lines = [f"nightly-rank runs at {schedule.hour:02}:00 {schedule.timezone}, for {workspace.root}"]
    if is_server_local:
        lines.append(f"Prefect's pages are at {url.removesuffix('/api')}")
    for stage, pool in settings.pools:
        if pool != POOL:
            lines.append(f"{stage} needs: premise worker --pool {pool}")
    lines += [
        "To run it now, in another terminal:",
        f"  export PREFECT_API_URL={shlex.quote(url)}",
        f"  prefect deployment run {NIGHTS}",
        "Ctrl-C stops everything.",
    ]
    print("\n".join(lines), flush=True)


@contextmanager
def _worker(pool: str) -> Iterator[subprocess.Popen[bytes]]:
    command = python_module("prefect", "worker", "start", f"--pool={pool}", "--type", "process")
    # The worker asks every 10 seconds by default, which is long to wait for a run started by hand.
    environment = {"PREFECT_WORKER_QUERY_SECONDS": os.environ.get("PREFECT_WORKER_QUERY_SECONDS", "3")}
    with lifeline() as of_lifeline, process_group(command, environment | of_lifeline, sys.stderr) as worker:
        yield worker
