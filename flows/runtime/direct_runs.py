"""Runs without a Prefect server, which takes longer to start than a small night takes.

Prefect never hears of such a run. Its history is the warehouse's table `runs`, and the note of the last failure.
"""

import signal
import uuid
from contextlib import ExitStack
from typing import Any

from flows.runtime import alerts
from flows.runtime.current_run import direct_run_id
from flows.runtime.decorators import flow_named
from flows.runtime.last_failure import KILLED
from flows.runtime.summary import Summary
from model.errors import StageError, UserError
from pipelines.workspace.running import NotedRun
from pipelines.workspace.workspace import Workspace


def run_directly(name: str, parameters: dict[str, Any]) -> Summary:
    """Runs the flow and then its hooks, as Prefect would."""
    workspace, run = Workspace(parameters["workspace"]), NotedRun(str(uuid.uuid4()), name)
    with ExitStack() as undo:
        undo.callback(direct_run_id.reset, direct_run_id.set(run.id))
        flow = flow_named(name)
        hooks = flow.after_trouble
        on_termination = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            summary = flow.run(**parameters)
            hooks = flow.after_success
            return summary
        except StageError as error:
            raise UserError(str(error)) from error
        except KeyboardInterrupt:
            alerts.stopped(workspace, parameters.get("settings") or {}, run, KILLED)
            raise
        finally:
            signal.signal(signal.SIGTERM, on_termination)
            for hook in hooks:
                hook(workspace)
