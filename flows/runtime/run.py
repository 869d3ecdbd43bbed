"""What the steps of one flow run share, and how flows and steps are declared."""

import copy
import functools
import inspect
import json
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from datetime import UTC, date, datetime
from typing import Any, ParamSpec, Self, TypeVar, cast
from uuid import UUID

from prefect import Flow, flow, get_client, runtime, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.actions import ArtifactCreate
from prefect.logging.handlers import APILogHandler
from prefect.states import Completed, Failed

from flows.runtime import alerts
from flows.runtime.crashes import announce_stop, settle_dead_runs
from flows.runtime.direct_runs import direct_run
from flows.runtime.last_failure import ANNOUNCED_FLOWS
from flows.runtime.lifeline import follow_lifeline
from flows.runtime.recovery import with_retries
from flows.runtime.redaction import without_examples
from flows.runtime.summary import Summary
from flows.settings import settings_file
from flows.settings.date_range import require_near
from flows.settings.new_sources import NewSources
from flows.settings.settings import Settings
from model.encoders.settings import FrozenEncoderSettings
from model.errors import StageError, UserError
from model.progress import log
from pipelines.engine.runner import Engine
from pipelines.matching.vectors import StoredVectors
from pipelines.registry.models import Models
from pipelines.stages.repair import discarding_damaged_shards
from pipelines.stages.usable_photos import Photos
from pipelines.workspace.faults import explained
from pipelines.workspace.locks import shared_lock
from pipelines.workspace.running import NotedRun, is_alive, running
from pipelines.workspace.workspace import Workspace

P = ParamSpec("P")
R = TypeVar("R")
# Prefect calls it with the flow, the flow run and its state.
Hook = Callable[[Any, Any, Any], None]


class Run:
    """The workspace, settings and summary of one flow run. `unsaved` sources apply until ingest saves them."""

    def __init__(
        self,
        workspace: str,
        overrides: dict[str, Any] | None,
        as_of: date | None = None,
        skip_guards: bool = False,
        unsaved: NewSources | None = None,
    ) -> None:
        self.overrides = (overrides or {}) | ({"guards.enabled": False} if skip_guards else {})
        self.unsaved = unsaved
        self.workspace, self.settings = settings_file.opened(workspace, _with_unsaved(self.overrides, unsaved))
        self.engine = Engine(self.workspace, self.settings.engine)
        self.models = Models(self.workspace)
        self.id = _run_id()
        self.started_at = datetime.now(UTC).replace(tzinfo=None)
        # The scheduled time, so that a night that starts late still ranks its own date.
        self.as_of = as_of or runtime.flow_run.scheduled_start_time.astimezone(UTC).date()
        require_near(self.as_of, self.started_at.date())
        self.summary = Summary(synthetic=self.settings.sources.synthetic)
        # Training and ranking share these, so that photos are looked for once, and an encoder fails once.
        self.photos: dict[int, Photos] = {}  # by photos.max_photos
        self.vectors: dict[FrozenEncoderSettings, StoredVectors] = {}

    @property
    def saved_settings(self) -> Settings:
        """The settings without this run's overrides, or with them if they are invalid without, as a preset can be."""
        try:
            return settings_file.load(self.workspace)
        except UserError:
            return self.settings

    def save_sources(self, changes: dict[str, Any]) -> None:
        """Saves the command's sources in premise.toml, and goes on with the settings that result."""
        settings_file.save(self.workspace, changes)
        self.unsaved = None
        self.settings = settings_file.load(self.workspace, self.overrides)

    def varied(self, changes: dict[str, Any]) -> Self:
        """Returns a run that shares this one's summary, with some settings changed."""
        other = copy.copy(self)
        other.overrides = self.overrides | changes
        other.settings = settings_file.load(self.workspace, other.overrides)
        return other

    def warn(self, message: str) -> None:
        if message not in self.summary.warnings:
            log.warning("%s", message)
            self.summary.warnings.append(message)

    def flag(self, message: str) -> None:
        """Makes the run end in the state Flagged, which sends a notification."""
        if message not in self.summary.flags:
            log.warning("Flagged: %s", message)
            self.summary.flags.append(message)

    def finish(self) -> Summary:
        """Puts the summary on the run's page in Prefect."""
        summary = self.summary
        for vectors in self.vectors.values():
            for counted, number in vectors.counts.items():
                summary.count(counted, number)
            for failure in vectors.failures.values():
                if not summary.flags:
                    self.warn(failure)
        _publish_artifacts(summary)
        return summary


def _run_id() -> str:
    direct = direct_run.get()
    return direct.id if direct else str(runtime.flow_run.id)


def _publish_artifacts(summary: Summary) -> None:
    direct = direct_run.get()
    name = direct.flow if direct else runtime.flow_run.flow_name
    counts = [{"count": name, "value": value} for name, value in summary.counts.items()]
    artifacts = [
        ArtifactCreate(type="markdown", key=f"{name}-summary", data=summary.markdown()),
        ArtifactCreate(type="table", key=f"{name}-counts", data=json.dumps(counts)),
    ]
    if summary.metrics:
        metrics, caption = json.dumps(summary.metrics), summary.caption or None
        artifacts.append(ArtifactCreate(type="table", key=f"{name}-metrics", data=metrics, description=caption))
    if direct:
        direct.artifacts += artifacts
        return
    client: Any
    with get_client(sync_client=True) as client:
        for artifact in artifacts:
            client.create_artifact(artifact.model_copy(update={"flow_run_id": UUID(_run_id())}))


def step(name: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Declares a Prefect task. The shards are the cache, so Prefect keeps none."""

    def declare(body: Callable[P, R]) -> Callable[P, R]:
        as_task = cast(Any, task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False))(body)

        @functools.wraps(body)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            return (body if direct_run.get() else as_task)(*args, **kwargs)

        return call

    return declare


def workspace_flow(
    name: str, after_trouble: Sequence[Hook] = (), after_success: Sequence[Hook] = ()
) -> Callable[[Callable[P, Summary]], Flow[P, Any]]:
    """Declares a Prefect flow that retries transient errors. Its page shows our log, and a mistake as one message."""
    after_stop = [announce_stop, *after_trouble]
    hooks: dict[str, Any] = {
        "on_crashed": after_stop,
        "on_cancellation": after_stop,
        "on_failure": list(after_trouble),
        "on_completion": list(after_success),
    }

    def declare(body: Callable[P, Summary]) -> Flow[P, Any]:
        @functools.wraps(body)
        def guarded(*args: P.args, **kwargs: P.kwargs) -> Any:
            given = inspect.signature(body).bind(*args, **kwargs).arguments
            follow_lifeline()
            with nullcontext() if direct_run.get() else _logging_to_prefect():
                overrides = _with_unsaved(given.get("settings") or {}, given.get("save"))
                attempt = functools.partial(body, *args, **kwargs)
                return _outcome(attempt, Workspace(given["workspace"]), overrides, name)

        return flow(name=name, persist_result=False, **hooks)(guarded)

    return declare


def _with_unsaved(overrides: dict[str, Any], unsaved: NewSources | None) -> dict[str, Any]:
    return unsaved.changes | overrides if unsaved else overrides


def _outcome(body: Callable[[], Summary], workspace: Workspace, overrides: dict[str, Any], name: str) -> Any:
    """Runs the flow's body with retries, sends any alert, and returns the summary or the run's final state."""
    run = NotedRun(_run_id(), name)
    alive = ExitStack()

    def attempt() -> Summary:
        if not is_alive(workspace, run):
            alive.enter_context(running(workspace, run))
        if direct_run.get() is None:
            settle_dead_runs(workspace, overrides)
        with shared_lock(workspace), discarding_damaged_shards(opened):
            return body()

    with alive:
        try:
            opened, settings = settings_file.opened(workspace.root, overrides)
            summary = with_retries(attempt, settings.retry)
        except Exception as error:
            is_known = isinstance(error, UserError | StageError)
            if name in ANNOUNCED_FLOWS:
                alerts.failed(workspace, overrides, run, str(error) if is_known else repr(error))
            if is_known:
                return Failed(message=str(error))
            raise
        if name in ANNOUNCED_FLOWS:
            alerts.ended(workspace, overrides, run, summary.flags)
    return Completed(name="Flagged", message="; ".join(summary.flags), data=summary) if summary.flags else summary


class _RunLogHandler(APILogHandler):
    def __init__(self) -> None:
        super().__init__()
        self.flow_run_id = runtime.flow_run.id

    def emit(self, record: logging.LogRecord) -> None:
        sent = copy.copy(record)  # The terminal's handler gets the same record.
        sent.msg = without_examples(record.getMessage())
        sent.args = None
        sent.flow_run_id = self.flow_run_id  # gensim's threads have no Prefect context to find it in.
        super().emit(sent)


@contextmanager
def _logging_to_prefect() -> Iterator[None]:
    handler = _RunLogHandler()
    logging.getLogger("prefect.task_runs").addFilter(_drop_needless_traceback)
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


def _drop_needless_traceback(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(error := record.exc_info[1], Exception) and explained(error):
        record.exc_info = None
    return True
