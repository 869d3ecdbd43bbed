"""Running our commands, and watching the processes that they start."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import psutil

from benchmarks.services import free_port

BIN = Path(sys.executable).parent


def run(*command, environment=None, status=0, bin_folder=BIN, **options):
    done = subprocess.run(
        [bin_folder / command[0], *map(str, command[1:])],
        env=os.environ | (environment or {}),
        capture_output=True,
        text=True,
        timeout=600,
        **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def query(workspace, text):
    with duckdb.connect(Path(workspace) / "warehouse.duckdb", read_only=True) as warehouse:
        return warehouse.execute(text).fetchall()


def eventually(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return result


def descendants(pid):
    return psutil.Process(pid).children(recursive=True)


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def listening_addresses(processes):
    found = set()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found |= {c.laddr.ip for c in process.net_connections() if c.status == psutil.CONN_LISTEN}
    return {address.removeprefix("::ffff:") for address in found}


@contextmanager
def premise_up(workspace, *options, bin_folder=BIN):
    """Yields the process and the environment in which `prefect` reaches its server."""
    port = free_port()
    output = Path(workspace).with_name("up.log")
    command = [bin_folder / "premise", "up", "--workspace", workspace, "--port", str(port), *options]
    with output.open("w") as log:
        up = subprocess.Popen(command, stdout=log, stderr=log, cwd=output.parent)
    try:
        eventually(lambda: "Ctrl-C" in output.read_text() or up.poll() is not None)
        assert up.poll() is None, output.read_text()
        home = str(output.with_name("client-home"))
        yield up, {"PREFECT_API_URL": f"http://127.0.0.1:{port}/api", "PREFECT_HOME": home, "DO_NOT_TRACK": "1"}
    finally:
        up.terminate()
        up.wait(60)
