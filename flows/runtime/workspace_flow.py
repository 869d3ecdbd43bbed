"""What every flow does around its body, with a Prefect server and without one."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from flows.runtime import alerts
from flows.runtime.current_run import current_run_id, direct_run_id
from flows.runtime.last_failure import ANNOUNCED_FLOWS
from flows.runtime.retries import with_retries
from flows.runtime.run import with_unsaved
from flows.runtime.summary import Summary
from flows.settings import settings_file
from model.errors import StageError, UserError
from pipelines.stages.repair import discarding_damaged_shards
from pipelines.upgrade.upgrade import upgrade
from pipelines.workspace.locks import shared_lock
from pipelines.workspace.running import NotedRun, is_alive, running
from pipelines.workspace.workspace import Workspace

Hook = Callable[[Workspace], None]


@dataclass(frozen=True, eq=False)
class WorkspaceFlow:
    name: str
    body: Callable[..., Summary]
    after_trouble: Sequence[Hook]
    after_success: Sequence[Hook]

    def run(self, *args: Any, **kwargs: Any) -> Summary:
        """Runs the body with retries, and sends any alert."""
        given = inspect.signature(self.body).bind(*args, **kwargs).arguments
        workspace = Workspace(given["workspace"])
        overrides = with_unsaved(given.get("settings") or {}, given.get("save"))
        run = NotedRun(current_run_id(), self.name)
        alive = ExitStack()

        def attempt() -> Summary:
            if not is_alive(workspace, run):
                alive.enter_context(running(workspace, run))
            if direct_run_id.get() is None:
                from flows.runtime.crashes import settle_dead_runs

                settle_dead_runs(workspace, overrides)
            with shared_lock(workspace), discarding_damaged_shards(opened):
                return self.body(*args, **kwargs)

        with alive:
            try:
                upgrade(workspace)  # A deployment's run has passed through no command.
                opened, settings = settings_file.opened(workspace.root, overrides)
                summary = with_retries(attempt, settings.retry)
            except Exception as error:
                if self.name in ANNOUNCED_FLOWS:
                    is_known = isinstance(error, UserError | StageError)
                    alerts.failed(workspace, overrides, run, str(error) if is_known else repr(error))
                raise
            if self.name in ANNOUNCED_FLOWS:
                alerts.ended(workspace, overrides, run, summary.flags)
        return summary
