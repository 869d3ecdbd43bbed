"""Prefect's flows and tasks, for runs that have a server."""

import functools
from collections.abc import Callable
from typing import Any

from prefect import Flow, State, flow, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed, Failed

from flows.runtime import alerts
from flows.runtime.lifeline import follow_lifeline
from flows.runtime.prefect_log import logging_to_prefect
from flows.runtime.summary import Summary
from flows.runtime.workspace_flow import Hook, WorkspaceFlow
from model.errors import StageError, UserError
from model.spared_imports import collect_seldom, spare_arrow_pandas
from pipelines.workspace.running import NotedRun
from pipelines.workspace.workspace import Workspace


@functools.cache
def as_task(name: str, body: Callable[..., Any]) -> Any:
    """The shards are the cache, so Prefect keeps none."""
    return task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)(body)


@functools.cache
def as_flow(declared: WorkspaceFlow) -> Flow[..., Any]:
    """Its page shows our log, and a mistake as one message."""

    @functools.wraps(declared.body)
    def served(*args: Any, **kwargs: Any) -> Any:
        follow_lifeline()
        # A deployment's run has passed through no command.
        collect_seldom()
        spare_arrow_pandas()
        with logging_to_prefect():
            try:
                summary = declared.run(*args, **kwargs)
            except (UserError, StageError) as error:
                return Failed(message=str(error))
        return flagged(summary) if summary.flags else summary

    after_trouble = list(map(_for_prefect, declared.after_trouble))
    return flow(
        name=declared.name,
        persist_result=False,
        on_crashed=[announce_stop, *after_trouble],
        on_cancellation=[announce_stop, *after_trouble],
        on_failure=after_trouble,
        on_completion=list(map(_for_prefect, declared.after_success)),
    )(served)


def flagged(summary: Summary) -> State[Any]:
    return Completed(name="Flagged", message="; ".join(summary.flags), data=summary)


def announce_stop(flow: Any, flow_run: Any, state: Any) -> None:
    """After kill -9, the run's worker calls it."""
    workspace, overrides = Workspace(flow_run.parameters["workspace"]), flow_run.parameters.get("settings") or {}
    outcome = "crashed" if state.is_crashed() else "was cancelled"
    run = NotedRun(str(flow_run.id), flow.name)
    alerts.stopped(workspace, overrides, run, state.message or f"It {outcome}.", outcome)


def _for_prefect(hook: Hook) -> Any:
    def call(flow: Any, flow_run: Any, state: Any) -> None:
        hook(Workspace(flow_run.parameters["workspace"]))

    call.__name__ = hook.__name__  # The run's log names it.
    return call
