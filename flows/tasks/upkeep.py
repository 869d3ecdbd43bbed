"""What a night does after publishing. The ranking is out by then, so a failure here only flags the run."""

from contextlib import suppress

import duckdb

from flows.reports.pages.report import is_up_to_date, write_report
from flows.runtime.decorators import step
from flows.runtime.last_failure import standing_failure
from flows.runtime.run import Run
from flows.settings import settings_file
from flows.settings.settings import Settings
from model.errors import StageError, UserError, first_line
from pipelines.registry.models import Model
from pipelines.stages.repair import discarding_damaged_shards
from pipelines.workspace.workspace import Workspace


@step("report")
def report_step(run: Run) -> None:
    try:
        write_report(run.workspace, run.settings, failure=None)
        run.summary.notes.append(f"The report is {run.workspace.report}")
    except (UserError, OSError, duckdb.Error) as error:
        run.flag(f"the report failed: {first_line(error)}")


def refresh_report(workspace: Workspace) -> None:
    """A hook that writes an existing report again, so that it tells of a failure, or no longer does."""
    settings = Settings()
    with suppress(UserError):  # The settings may be what failed.
        settings = settings_file.load(workspace)
    if workspace.report.exists() and settings.report.nightly:
        with suppress(UserError, OSError, duckdb.Error):  # So may the warehouse, and the failure has been announced.
            if not is_up_to_date(workspace, settings, failure := standing_failure(workspace)):
                write_report(workspace, settings, failure)


@step("clean")
def clean_step(run: Run, model: Model) -> None:
    from flows.tasks.clean import clean_when_due  # It imports ingest and every stage, which a delivery does not need.

    try:
        with discarding_damaged_shards(run.workspace):
            if clean_when_due(run.workspace, [run.settings, run.saved_settings], model):
                run.summary.notes.append("The shards were cleaned, as clean.every_nights asks.")
    except (UserError, StageError, OSError) as error:
        run.flag(f"cleaning failed: {first_line(error)}")
