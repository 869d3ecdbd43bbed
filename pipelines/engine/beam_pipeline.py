"""The Beam pipeline of every stage. Except on Dask, a child process runs it: this module, given a job's file."""

import importlib
import logging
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

from model.errors import StageError, UserError
from model.progress import log
from pipelines.engine.on_worker import handle
from pipelines.engine.process_group import python_module
from pipelines.engine.stored_items import StoredItem
from pipelines.engine.work import Job, failed, file_receipt


def pipeline_of(
    job: Job, items: list[StoredItem], runner: beam.runners.PipelineRunner, options: list[str]
) -> beam.Pipeline:
    try:
        pipeline = beam.Pipeline(runner, PipelineOptions([*options, *job.settings.options]))
    except ValueError as error:
        raise UserError(f"Beam refuses engine.options for the runner {job.settings.runner}. {error}") from error
    work = beam.Map(handle, job)
    if job.settings.accelerator and job.device != "cpu":
        work = work.with_resource_hints(accelerator=job.settings.accelerator)
    pipeline | "Work items" >> beam.Create(items) | "Read, transform, write" >> work
    return pipeline


def _local_runner(job: Job) -> FnApiRunner:
    """Returns an FnApiRunner, because DirectRunner would first try to download Prism."""
    if job.workers == 1:
        return FnApiRunner()
    _listen_on_loopback_only()
    threading.excepthook = _exit_when_a_worker_dies
    # Beam's multi_processing mode, but for the quoting: its own command breaks on a space in Python's path.
    command = shlex.join(python_module("apache_beam.runners.worker.sdk_worker_main"))
    return FnApiRunner(default_environment=SubprocessSDKEnvironment.from_command_string(command))


def named_runner(name: str) -> beam.runners.PipelineRunner:
    try:
        if "dataflow" in name.lower():
            _require_dataflow()
        return beam.runners.create_runner(name)
    except (ValueError, ImportError, AttributeError) as error:
        raise UserError(f"engine.runner is {name}, which Beam cannot start ({error}). Use local or dask.") from error


def _require_dataflow() -> None:
    """Beam itself looks for Google's libraries only when it submits the job."""
    try:
        importlib.import_module("apache_beam.runners.dataflow.internal.apiclient")
    except ImportError as error:
        raise UserError(
            f'Dataflow needs Google\'s libraries. Run: pip install "apache-beam[gcp]=={beam.__version__}"'
        ) from error


def _listen_on_loopback_only() -> None:
    """Binds Beam's unauthenticated ports to loopback. It opens them on every interface, and has no option for it."""
    add_port = grpc._server._Server.add_insecure_port

    def on_loopback(server: object, address: str) -> int:
        return add_port(server, "127.0.0.1:" + address.rpartition(":")[2])

    grpc._server._Server.add_insecure_port = on_loopback


def _exit_when_a_worker_dies(failure: threading.ExceptHookArgs) -> None:
    """Exits the process when a worker dies, since Beam would wait for that worker for ever."""
    threading.__excepthook__(failure)
    if failure.thread is not None and failure.thread.name == "run_worker":
        sys.stderr.flush()
        os._exit(1)


def main(path: Path) -> None:
    job, items = pickle.loads(path.read_bytes())
    log.addHandler(logging.FileHandler(path.with_name("progress")))  # An only worker runs in this process.
    log.setLevel(logging.INFO)
    try:
        if job.settings.runner == "local":
            pipeline = pipeline_of(job, items, _local_runner(job), [f"--direct_num_workers={job.workers}"])
        else:
            pipeline = pipeline_of(job, items, named_runner(job.settings.runner), [])
        pipeline.run().wait_until_finish()
    except (UserError, StageError) as error:
        file_receipt(failed(-1, error), job.receipts)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
