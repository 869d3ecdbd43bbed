"""The nightly-rank flow."""

from datetime import date
from typing import Any

import duckdb

from flows.ingest_flow import ingest_step
from flows.publish_flow import guard_step, publish_step
from flows.runtime.run import Run, step, workspace_flow
from flows.runtime.summary import Summary
from flows.score_flow import score_step
from flows.tasks.clean import clean_when_due
from flows.tasks.preparation import features_for
from flows.tasks.retraining import retrain_when_due
from flows.train_flow import ranking_choice
from model.errors import StageError, UserError, first_line
from pipelines.registry.models import Model


@step("report")
def report_step(run: Run) -> None:
    """The ranking is out, so a failure here only flags the run."""
    from flows.reports.pages.report import write_report

    try:
        write_report(run.workspace.warehouse, run.workspace.report)
        run.summary.notes.append(f"The report is {run.workspace.report}")
    except (UserError, OSError, duckdb.Error) as error:
        run.flag(f"the report failed: {first_line(error)}")


@step("clean")
def clean_step(run: Run, model: Model) -> None:
    """Likewise."""
    try:
        if clean_when_due(run.workspace, [run.settings, run.saved_settings], model):
            run.summary.notes.append("The shards were cleaned, as clean.every_nights asks.")
    except (UserError, StageError, OSError) as error:
        run.flag(f"cleaning failed: {first_line(error)}")


@workspace_flow("nightly-rank", alerts=True)
def nightly_rank(
    workspace: str, as_of: date | None = None, settings: dict[str, Any] | None = None, skip_guards: bool = False
) -> Summary:
    """Ranks every product's reviews and publishes them. Trains first if there is no model, or if one is due."""
    run = Run(workspace, settings, as_of, skip_guards)
    catalogue = ingest_step(run)
    guard_step(run, catalogue)
    retrain_when_due(run, catalogue)
    model, reason = ranking_choice(run, catalogue, may_train=True)
    features = features_for(run, catalogue, model)
    scores = score_step(run, features, model)
    publish_step(run, scores, reason)
    if run.settings.report.nightly:
        report_step(run)
    clean_step(run, model)
    return run.finish()
