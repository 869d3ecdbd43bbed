"""The nightly-rank flow."""

from datetime import date
from typing import Any

from flows.runtime.decorators import workspace_flow
from flows.runtime.heartbeat import send_heartbeat
from flows.runtime.run import Run
from flows.runtime.summary import Summary
from flows.settings.new_sources import NewSources
from flows.tasks.alerts import alerts_step
from flows.tasks.choice import ranking_choice
from flows.tasks.deliver import deliver_if_set
from flows.tasks.features import checker_for, features_for
from flows.tasks.ingest import ingest_step
from flows.tasks.publish import guard_step, publish_step
from flows.tasks.score import score_step
from flows.tasks.topics import topics_for
from flows.tasks.upkeep import clean_step, refresh_report, report_step
from pipelines.registry.choice import Purpose


@workspace_flow("nightly-rank", after_trouble=[refresh_report])
def nightly_rank(
    workspace: str,
    as_of: date | None = None,
    settings: dict[str, Any] | None = None,
    skip_guards: bool = False,
    save: NewSources | None = None,
) -> Summary:
    """Ranks every product's reviews and publishes them. Trains first if there is no model, or if one is due."""
    run = Run(workspace, settings, as_of, skip_guards, unsaved=save)
    catalogue = ingest_step(run, guards=True)
    guard_step(run, catalogue)
    model, reason = ranking_choice(run, catalogue, Purpose.NIGHT)
    features = features_for(run, catalogue, model)
    scores = score_step(run, features, model)
    checker = checker_for(run, features, model, run.as_of)
    topics = topics_for(run, model, checker)
    publish_step(run, scores, checker, topics, reason)
    if run.settings.report.nightly:
        report_step(run)
    alerts_step(run, "nightly-rank")
    clean_step(run, model)
    deliver_if_set(run)
    send_heartbeat(run)
    return run.finish()
