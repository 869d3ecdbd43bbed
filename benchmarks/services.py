"""A real S3 store and a real Dask cluster, on loopback or on the hosts of a `Network`. The tests use them, too."""

import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.hosts import LOOPBACK, Host
from pipelines.engine.process_group import process_group, python_module

AWS_VARIABLES = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true"}
START_SECONDS = 180
MAKE_BUCKET = """
import sys
from pyarrow import fs
store = fs.FileSystem.from_uri(f"s3://shop?{sys.argv[1]}&allow_bucket_creation=true")[0]
store.create_dir("shop")
with store.open_output_stream("shop/probe") as file:
    file.write(b"x")
"""


class Store(NamedTuple):
    process: subprocess.Popen[bytes]
    options: str  # of a URL in the bucket `shop`


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _serving(
    command: list[str], environment: Mapping[str, str], log: Path, is_ready: Callable[[], bool]
) -> Iterator[subprocess.Popen[bytes]]:
    deadline = time.monotonic() + START_SECONDS
    with log.open("wb") as output, process_group(command, environment, output) as process:
        while not is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{log.stem} did not start:\n{log.read_text()}")
            time.sleep(0.2)
        yield process


@contextmanager
def seaweedfs(folder: Path, host: Host = LOOPBACK) -> Iterator[Store]:
    """Installs SeaweedFS from conda-forge in the folder, and runs it."""
    subprocess.run(["micromamba", "create", "-qy", "-p", folder / "weed", "-c", "conda-forge", "seaweedfs"], check=True)
    (data := folder / "objects").mkdir()
    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
    flags = {"dir": data, "ip": host.address, "ip.bind": host.address, "s3": "true", "s3.port.iceberg": 0, **ports}
    flags |= {"master.telemetry": "false", "master.volumeSizeLimitMB": 1024, "volume.preStopSeconds": 0}
    command = [*host.prefix, str(folder / "weed/bin/weed"), "server", *(f"-{name}={flags[name]}" for name in flags)]
    options = f"endpoint_override={host.address}:{ports['s3.port']}&scheme=http&region=us-east-1"
    variables = [f"{name}={value}" for name, value in AWS_VARIABLES.items()]
    make_bucket = [*host.prefix, "env", *variables, sys.executable, "-c", MAKE_BUCKET, options]

    def has_bucket() -> bool:
        return not subprocess.run(make_bucket, capture_output=True).returncode

    with _serving(command, AWS_VARIABLES, folder / "weed.log", has_bucket) as process:
        yield Store(process, options)
    shutil.rmtree(data)


class Cluster(ExitStack):
    """A scheduler, and the workers that are added. The output of each is in NAME.log."""

    def __init__(self, folder: Path, host: Host = LOOPBACK) -> None:
        super().__init__()
        self.folder = folder
        self._host, self._port = host, free_port()
        self.address = f"tcp://{host.address}:{self._port}"

    def __enter__(self) -> "Cluster":
        arguments = ["scheduler", "--port", str(self._port)]
        self.scheduler = self._start("scheduler", self._host, "Scheduler at", arguments, {})
        return self

    def add_worker(
        self, name: str, *options: str, host: Host = LOOPBACK, environment: Mapping[str, str] | None = None
    ) -> subprocess.Popen[bytes]:
        """Returns the leader of the worker's process group, once the worker has joined."""
        arguments = ["worker", self.address, "--name", name, "--no-nanny", "--local-directory", str(self.folder)]
        variables = {"OMP_NUM_THREADS": "1", **AWS_VARIABLES, **(environment or {})}
        return self._start(name, host, "Registered to", [*arguments, *options], variables)

    def log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text()

    def _start(
        self, name: str, host: Host, ready: str, arguments: list[str], environment: Mapping[str, str]
    ) -> subprocess.Popen[bytes]:
        quiet = ["--host", host.address, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [*host.prefix, *python_module("dask", *arguments, *quiet)]
        log = self.folder / f"{name}.log"
        return self.enter_context(_serving(command, environment, log, lambda: ready in self.log(name)))
