"""What a night does after publishing. The ranking is out by then, so a failure here only flags the run."""

import duckdb

from flows.reports.pages.report import write_report
from flows.runtime.run import Run, step
from flows.tasks.clean import clean_when_due
from model.errors import StageError, UserError, first_line
from pipelines.registry.models import Model
from pipelines.stages.repair import discarding_damaged_shards


@step("report")
def report_step(run: Run) -> None:
    try:
        write_report(run.workspace.warehouse, run.workspace.report)
        run.summary.notes.append(f"The report is {run.workspace.report}")
    except (UserError, OSError, duckdb.Error) as error:
        run.flag(f"the report failed: {first_line(error)}")


@step("clean")
def clean_step(run: Run, model: Model) -> None:
    try:
        with discarding_damaged_shards(run.workspace):
            if clean_when_due(run.workspace, [run.settings, run.saved_settings], model):
                run.summary.notes.append("The shards were cleaned, as clean.every_nights asks.")
    except (UserError, StageError, OSError) as error:
        run.flag(f"cleaning failed: {first_line(error)}")
