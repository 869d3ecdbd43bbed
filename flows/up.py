"""`premise up`: a server, the work pool, the deployments and a worker, until it is stopped."""

import os
import shlex
import sys
import time
from typing import Any

from flows import settings_file
from flows.server import prefect_api
from model.errors import UserError
from model.progress import log
from pipelines.engine.tether import python_module, tethered
from pipelines.workspace import Workspace


def up(workspace: Workspace, port: int, overrides: dict[str, Any]) -> None:
    settings = settings_file.load(workspace, overrides)
    settings_file.create(workspace)
    if not settings.sources.reviews:
        log.warning("This workspace has no review files yet. Name them with `premise ingest REVIEWS...`.")
    with prefect_api(workspace, port) as server:
        from flows.deployments import POOL, deploy

        deploy(workspace, settings.schedule, overrides)
        command = python_module("prefect", "worker", "start", "--pool", POOL, "--type", "process")
        # The worker asks every 10 seconds by default, which is long to wait for a run started by hand.
        patience = {"PREFECT_WORKER_QUERY_SECONDS": os.environ.get("PREFECT_WORKER_QUERY_SECONDS", "3")}
        with tethered(command, patience, sys.stderr) as worker:
            url, schedule = os.environ["PREFECT_API_URL"], settings.schedule
            print(
                f"nightly-rank runs at {schedule.hour:02}:00 {schedule.timezone}, for {workspace.root}",
                *([f"Prefect's pages are at {url.removesuffix('/api')}"] if server else []),
                "To run it now, in another terminal:",
                f"  export PREFECT_API_URL={shlex.quote(url)}",
                "  prefect deployment run nightly-rank/nightly-rank",
                "Ctrl-C stops everything.",
                sep="\n",
                flush=True,
            )
            while worker.poll() is None:
                if server is not None and server.poll() is not None:
                    raise UserError(f"The Prefect server stopped. See its log in {workspace.prefect}")
                time.sleep(1)
    raise UserError("The Prefect worker stopped. Its log is above; run `premise up` again.")
