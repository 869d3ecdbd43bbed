"""A real Dask scheduler and its workers, on loopback."""

from contextlib import ExitStack

from pipelines.engine.process_group import process_group, python_module
from tests.processes import eventually, free_port


class Cluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.address = folder, f"tcp://127.0.0.1:{free_port()}"

    def __enter__(self):
        self._start("scheduler", "Scheduler at", [], ["scheduler", "--port", self.address.rpartition(":")[2]], {})
        return self

    def add_worker(self, name, *options, prefix=(), **environment):
        arguments = ["worker", self.address, "--name", name, "--no-nanny", "--local-directory", str(self.folder)]
        return self._start(name, "Registered to", prefix, [*arguments, *options], environment)

    def _start(self, name, ready, prefix, arguments, environment):
        log = self.folder / f"{name}.log"
        quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [*prefix, *python_module("dask", *arguments, *quiet)]
        process = self.enter_context(process_group(command, environment, self.enter_context(log.open("wb"))))
        eventually(lambda: ready in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        return process
