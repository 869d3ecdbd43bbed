"""The Prefect server that a command talks to. Prefect reads its settings on import, so import it after this."""

import importlib
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from model.errors import UserError
from model.progress import log
from pipelines.engine.process_group import process_group, python_module
from pipelines.workspace.faults import no_room
from pipelines.workspace.workspace import Workspace

LOOPBACK = "127.0.0.1"
START_SECONDS = 180
SERVER_ROOM = 16 * 2**20
DATABASE_VARIABLES = ("PREFECT_SERVER_DATABASE_CONNECTION_URL", "PREFECT_API_DATABASE_CONNECTION_URL")
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}


def use_workspaces_home(workspace: Workspace) -> None:
    """Keeps Prefect's files in the workspace, and its analytics off."""
    os.environ.update(NO_TELEMETRY)
    os.environ.setdefault("PREFECT_HOME", str(workspace.prefect))
    home = Path(os.environ["PREFECT_HOME"]).expanduser()
    home.mkdir(parents=True, exist_ok=True)
    # Prefect puts the path into a URL as it is, so its database would be made somewhere else.
    if {"?", "%"} & set(str(home)) and not any(map(os.environ.get, DATABASE_VARIABLES)):
        from sqlalchemy import URL

        os.environ[DATABASE_VARIABLES[0]] = str(URL.create("sqlite+aiosqlite", database=str(home / "prefect.db")))


@contextmanager
def prefect_api(workspace: Workspace, port: int | None = None) -> Iterator[subprocess.Popen[bytes] | None]:
    """Uses PREFECT_API_URL, or else starts a server and yields its process.

    Without a port, that server is for one run: it has no pages and starts no scheduled run.
    """
    use_workspaces_home(workspace)
    if os.environ.get("PREFECT_API_URL"):
        _require_answer(os.environ["PREFECT_API_URL"])
        yield None
        return

    workspace.sweep_scratch()
    if shutil.disk_usage(workspace.root).free < SERVER_ROOM:
        raise no_room(f"Prefect's server needs {SERVER_ROOM // 2**20} MB in {workspace.prefect}")
    # Otherwise Prefect keeps every run and its log for ever. With this, it keeps 90 days.
    os.environ.setdefault("PREFECT_SERVER_SERVICES_DB_VACUUM_ENABLED", "events,flow_runs")
    options = ["--no-ui", "--no-scheduler", "--no-late-runs"] if port is None else []
    workspace.prefect.mkdir(parents=True, exist_ok=True)
    output = workspace.prefect / ("last-run-server.log" if port is None else "server.log")
    with ExitStack() as running:
        # Two servers must not migrate one database at once.
        with workspace.lock("server-start"):
            port = _free_port(port or 0)
            url = f"http://{LOOPBACK}:{port}/api"
            os.environ["PREFECT_API_URL"] = url
            for name in ("NO_PROXY", "no_proxy"):
                os.environ[name] = ",".join(filter(None, [os.environ.get(name), LOOPBACK]))
            command = python_module("prefect", "server", "start", "--host", LOOPBACK, "--port", str(port), *options)
            log.info("Starting a Prefect server")
            log_file = running.enter_context(output.open("wb"))
            server = running.enter_context(process_group(command, _closed_to_other_sites(port), log_file))
            importlib.import_module("prefect.flow_engine")  # Takes seconds, which would otherwise be idle.
            _wait_for(url, server, output)
        yield server


def _closed_to_other_sites(port: int) -> dict[str, str]:
    """By default, Prefect lets any page in the operator's browser use its API. What the operator has set wins."""
    defaults = {
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": f"http://{LOOPBACK}:{port},http://localhost:{port}",
        # CORS alone hides the answer, but a plain form's request would still be carried out.
        "PREFECT_SERVER_CSRF_PROTECTION_ENABLED": "true",
    }
    return {name: os.environ.get(name, value) for name, value in defaults.items()}


def _free_port(port: int) -> int:
    """Checks that the port is free and returns it. For 0, returns any free port."""
    try:
        with socket.create_server((LOOPBACK, port)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        raise UserError(
            f"Cannot listen on port {port}: it is in use or reserved. Choose another with --port, "
            "or if a Prefect server has it, set PREFECT_API_URL to use that server."
        ) from error


def _wait_for(url: str, server: subprocess.Popen[bytes], output: Path) -> None:
    import httpx  # A run without a server is spared it.

    deadline = time.monotonic() + START_SECONDS
    with httpx.Client() as client:
        while server.poll() is None and time.monotonic() < deadline:
            try:
                client.get(f"{url}/health")
                return
            except httpx.TransportError:
                time.sleep(0.2)
    raise UserError(f"The Prefect server did not start. Its log is {output}")


def _require_answer(url: str) -> None:
    import httpx
    from prefect import get_client

    try:
        with get_client(sync_client=True) as client:
            error = client.api_healthcheck()
    except (httpx.InvalidURL, ValueError) as invalid:
        error = invalid
    if error is not None:
        raise UserError(
            f"No Prefect server answers at PREFECT_API_URL, {url} ({error}). Start it, or unset the variable."
        )
