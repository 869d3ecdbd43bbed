"""The Beam pipeline of every stage. It runs in a child process: `python -m pipelines.engine.pipeline JOB`."""

import os
import pickle
import shlex
import sys
import threading
from pathlib import Path

import apache_beam as beam
import grpc._server
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.transforms.environments import SubprocessSDKEnvironment

from pipelines.engine.tether import python_module
from pipelines.engine.work import Job, attempt, file_receipt


def run(job: Job) -> None:
    environment = None
    if job.workers > 1:
        _listen_on_loopback_only()
        threading.excepthook = _exit_when_a_worker_dies
        # Beam's multi_processing mode, but for the quoting: its own command breaks on a space in Python's path.
        command = shlex.join(python_module("apache_beam.runners.worker.sdk_worker_main"))
        environment = SubprocessSDKEnvironment.from_command_string(command)
    # Named, because DirectRunner would first try to download Prism.
    runner = FnApiRunner(default_environment=environment)
    with beam.Pipeline(runner, PipelineOptions([], direct_num_workers=job.workers)) as pipeline:
        (
            pipeline
            | "Work items" >> beam.Create(job.items)
            | "Read, transform, write" >> beam.Map(attempt, job.perform)
            | "File receipts" >> beam.Map(file_receipt, job.receipts)
        )


def _listen_on_loopback_only() -> None:
    """Beam opens unauthenticated ports on every interface, and has no option for it."""
    add_port = grpc._server._Server.add_insecure_port

    def on_loopback(server: object, address: str) -> int:
        return add_port(server, "127.0.0.1:" + address.rpartition(":")[2])

    grpc._server._Server.add_insecure_port = on_loopback


def _exit_when_a_worker_dies(failure: threading.ExceptHookArgs) -> None:
    """Beam would wait for that worker for ever."""
    threading.__excepthook__(failure)
    if failure.thread is not None and failure.thread.name == "run_worker":
        sys.stderr.flush()
        os._exit(1)


if __name__ == "__main__":
    run(pickle.loads(Path(sys.argv[1]).read_bytes()))
