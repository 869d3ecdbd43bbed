"""Runs `premise` in a process that is forked from one with the heavy libraries loaded.

A fresh process spends about ten seconds on imports, and each Beam stage a few more. Here the command has a process
of its own, with real arguments, output and exit status, but performs its work items itself. Tests of start-up and of
Beam use `tests.processes.run`.
"""

import multiprocessing
import multiprocessing.forkserver
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from flows.cli import main
from pipelines.engine.runner import Engine

PRELOADED = [
    "flows.cli",
    "flows.nightly_rank_flow",
    "prefect.flow_engine",
    "model.rankers.plus",
    "model.encoders.photos",
    "model.encoders.sentences",
    "model.photos.detr",
    "model.vectors.trained",
    "torch._dynamo",  # An optimiser loads it.
]
STREAMS = ("stdin", "stdout", "stderr")


class InlineEngine(Engine):
    """Performs work items in this process. Starting Beam takes seconds, and has tests of its own."""

    def run(self, stage, perform, items, *arguments, **options):
        return [perform(item.what) for item in items]


class ForkedCommand:
    def __init__(self, environment):
        self.environment = environment
        self.context = multiprocessing.get_context("forkserver")
        self.context.set_forkserver_preload(PRELOADED)
        # Prefect reads its settings when it is imported.
        with patch.dict(os.environ, environment | {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL"}):
            multiprocessing.forkserver.ensure_running()

    def __call__(self, *arguments, workspace, status=0, cwd=None, input=""):
        command = ["premise", *map(str, arguments), "--workspace", str(workspace)]
        with tempfile.TemporaryDirectory() as name:
            streams = Path(name)
            (streams / "stdin").write_text(input)
            process = self.context.Process(target=_main, args=(command, streams, cwd or Path.cwd()))
            process.start()
            process.join(600)
            process.kill()
            output, errors = ((streams / name).read_text() for name in STREAMS[1:])
        assert process.exitcode == status, output + errors
        assert "Traceback" not in errors, errors
        return subprocess.CompletedProcess(command, status, output, errors)


def _main(command, streams, folder):
    sys.stdin = (streams / "stdin").open()
    for descriptor in (1, 2):
        os.dup2(os.open(streams / STREAMS[descriptor], os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(folder)
    sys.argv = command
    Engine.run = InlineEngine.run
    main()
