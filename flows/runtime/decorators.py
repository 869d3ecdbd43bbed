"""Declares flows and their steps. A run without a server never imports Prefect, which would take it a second."""

import functools
import importlib
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

from flows.runtime.current_run import direct_run_id
from flows.runtime.summary import Summary
from flows.runtime.workspace_flow import Hook, WorkspaceFlow

P = ParamSpec("P")
R = TypeVar("R")
_DECLARED: dict[str, WorkspaceFlow] = {}


def step(name: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """In a run with a server, the step is a Prefect task."""

    def declare(body: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(body)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            if direct_run_id.get():
                return body(*args, **kwargs)
            from flows.runtime.served_runs import as_task

            return as_task(name, body)(*args, **kwargs)

        return call

    return declare


def workspace_flow(
    name: str, after_trouble: Sequence[Hook] = (), after_success: Sequence[Hook] = ()
) -> Callable[[Callable[..., Summary]], Any]:
    """Gives the Prefect flow that a deployment names, unless it is a direct run that imports the module."""

    def declare(body: Callable[..., Summary]) -> Any:
        declared = _DECLARED[name] = WorkspaceFlow(name, body, after_trouble, after_success)
        if direct_run_id.get():
            return declared
        from flows.runtime.served_runs import as_flow

        return as_flow(declared)

    return declare


def flow_named(name: str) -> WorkspaceFlow:
    importlib.import_module(f"flows.{name.replace('-', '_')}_flow")
    return _DECLARED[name]
