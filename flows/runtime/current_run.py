"""What is known of the run at work in this thread. Prefect is asked only if the run has a server."""

from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

# The run's id, if it has no server.
direct_run_id: ContextVar[str | None] = ContextVar("direct_run_id", default=None)


def current_run_id() -> str:
    return direct_run_id.get() or str(_runtime().flow_run.id)


def scheduled_time() -> datetime:
    return datetime.now(UTC) if direct_run_id.get() else _runtime().flow_run.scheduled_start_time.astimezone(UTC)


def has_tag(tag: str) -> bool:
    return not direct_run_id.get() and tag in _runtime().flow_run.tags


def deployment_name() -> str | None:
    return None if direct_run_id.get() else _runtime().deployment.name


def _runtime() -> Any:
    from prefect import runtime

    return runtime
