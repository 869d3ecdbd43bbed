"""The publish flow."""

from datetime import date
from typing import Any

from flows.runtime.decorators import workspace_flow
from flows.runtime.run import Run
from flows.runtime.summary import Summary
from flows.tasks.alerts import alerts_step
from flows.tasks.deliver import deliver_if_set
from flows.tasks.features import checker_for
from flows.tasks.publish import publish_step
from flows.tasks.score import scores_without_training
from flows.tasks.topics import topics_for
from flows.tasks.upkeep import refresh_report, report_step


@workspace_flow("publish", after_trouble=[refresh_report])
def publish(
    workspace: str,
    as_of: date | None = None,
    force: bool = False,
    settings: dict[str, Any] | None = None,
    skip_guards: bool = False,
) -> Summary:
    """Writes a date's ranking and metrics into the warehouse. With force, it ranks every product anew."""
    run = Run(workspace, settings, as_of, skip_guards)
    scores, choice = scores_without_training(run)
    checker = checker_for(run, scores.features, choice.model, run.as_of)
    topics = topics_for(run, choice.model, checker)
    publish_step(run, scores, checker, topics, choice.reason, force)
    if run.settings.report.nightly:
        report_step(run)
    alerts_step(run, "publish")
    deliver_if_set(run)
    return run.finish()
