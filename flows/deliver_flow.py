"""The deliver flow."""

from typing import Any

from flows.runtime.run import Run, workspace_flow
from flows.runtime.summary import Summary
from flows.tasks.deliver import deliver_step
from flows.tasks.upkeep import refresh_report


@workspace_flow("deliver", after_trouble=[refresh_report], after_success=[refresh_report])
def deliver(workspace: str, settings: dict[str, Any] | None = None) -> Summary:
    """Delivers the latest published pages to export.to. It ranks nothing."""
    run = Run(workspace, settings)
    deliver_step(run)
    return run.finish()
