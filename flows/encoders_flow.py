"""The encoders flow."""

from typing import Any

from flows.runtime.decorators import workspace_flow
from flows.runtime.run import Run
from flows.runtime.summary import Summary
from pipelines.engine.handover import take_over


@workspace_flow("encoders")
def encoders(workspace: str, job: str | None = None, settings: dict[str, Any] | None = None) -> Summary:
    """Does the work for an encoder that another run has handed to this pool."""
    run = Run(workspace, settings)
    if job:
        run.summary.count("rows_encoded", take_over(run.workspace, job, run.engine.run))
    else:
        run.summary.notes.append("Nothing was handed over. Other runs start this flow, if pools.encoders is set.")
    return run.finish()
