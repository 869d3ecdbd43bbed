"""Tells the notification blocks of each new alert, once."""

from contextlib import suppress
from datetime import datetime
from typing import Any

import duckdb

from flows.runtime.alerts import notify
from flows.runtime.decorators import step
from flows.runtime.run import Run
from model.errors import UserError, first_line
from model.explanation.reasons import counted
from pipelines.warehouse.query import reading, rows_of
from pipelines.workspace import atomic
from pipelines.workspace.running import NotedRun

SENT_UNTIL = "alerts-sent-until"
MOST_LISTED = 20


@step("alerts")
def alerts_step(run: Run, flow: str) -> None:
    """If no block is reached, the next night tries again. The ranking is out, so a failure only flags the run."""
    note = run.workspace.notes / SENT_UNTIL
    try:
        with run.workspace.lock("alerts"):
            since = datetime.min
            with suppress(FileNotFoundError, ValueError):
                since = datetime.fromisoformat(note.read_text())
            with reading(run.workspace.warehouse) as warehouse:
                alerts = rows_of(warehouse, "operate/unsent_alerts", since=since)
            if not alerts:
                return
            outcome = f"found {counted(len(alerts), 'new alert')}"
            run.summary.count("alerts_new", len(alerts))
            run.summary.notes.append(f"The run {outcome}. The table complaint_alerts has the evidence.")
            if notify(run.workspace, run.overrides, NotedRun(run.id, flow), outcome, _message(run, alerts)):
                atomic.write_text(note, max(alert["found_at"] for alert in alerts).isoformat())
            else:
                run.warn("No notification block was reached. The next run sends the new alerts again.")
    except (UserError, OSError, duckdb.Error) as error:
        run.flag(f"the alerts were not sent: {first_line(error)}")


def _message(run: Run, alerts: list[dict[str, Any]]) -> str:
    """A block may log its message, and a chat may obey a stranger's markup. So no review is quoted."""
    lines = [
        f"{alert['kind'].title()}: {alert['label']}, in {counted(alert['reviews'], 'review')} of {alert['product_id']}"
        + (f" ({alert['title']})" if alert["title"] else "")
        for alert in alerts[:MOST_LISTED]
    ]
    if len(alerts) > MOST_LISTED:
        lines.append(f"And {len(alerts) - MOST_LISTED:,} more.")
    return "\n".join([*lines, f"The quotes are in {run.workspace.report}, and in the table complaint_alerts."])
