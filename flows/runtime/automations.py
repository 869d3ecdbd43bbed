"""Prefect's automations for what a night cannot report itself: that it never started, or that its machine vanished."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any
from uuid import UUID

from prefect import get_client
from prefect.events.actions import ChangeFlowRunState, SendNotification
from prefect.events.schemas.automations import AutomationCore, EventTrigger
from prefect.exceptions import ObjectNotFound

from flows.settings.settings import NIGHTLY

NOT_STARTED = "premise-rank: a night did not start"
VANISHED = "premise-rank: a night vanished"
# A run sends Prefect a sign of life every three minutes.
SILENCE = timedelta(minutes=15)
SILENT = "It has been silent for 15 minutes, so its machine is probably down."
RUN = "Flow run {{ flow_run.id }}"


def block_ids(names: Sequence[str]) -> list[UUID]:
    """Leaves out the blocks that do not exist yet. Each alert warns of those."""
    found = []
    client: Any
    with get_client(sync_client=True) as client:
        for name in names:
            kind, _, own_name = name.partition("/")
            with suppress(ObjectNotFound):
                found.append(client.read_block_document_by_name(own_name, kind, include_secrets=False).id)
    return found


def set_automations(blocks: list[UUID], late_minutes: float, is_server_local: bool) -> None:
    """Call it only when something has changed, since an update restarts the automations' timers."""
    client: Any
    with get_client(sync_client=True) as client:
        deployment = client.read_deployment_by_name(f"{NIGHTLY}/{NIGHTLY}").id
        wanted = {
            NOT_STARTED: _not_started(deployment, blocks, late_minutes) if blocks else None,
            # A local server goes down with the night, and `premise up` settles the night when it is back.
            VANISHED: None if is_server_local else _vanished(deployment, blocks),
        }
        for name, automation in wanted.items():
            present = client.read_automations_by_name(name)
            if automation is None:
                for old in present:
                    client.delete_automation(old.id)
            elif present:
                client.update_automation(present[0].id, automation)
            else:
                client.create_automation(automation)


def _not_started(deployment: UUID, blocks: list[UUID], minutes: float) -> AutomationCore:
    waiting = ["Late", "AwaitingConcurrencySlot", "Pending"]
    trigger = _missed(deployment, waiting, ["Running", "Cancelled"], timedelta(minutes=minutes))
    body = (
        f"It has been due for {minutes:g} minutes. Check that `premise up` runs, that its work pool is not paused, "
        f"and that an earlier night is not still at work.\n\n{RUN}"
    )
    return AutomationCore(name=NOT_STARTED, trigger=trigger, actions=_notifications(blocks, "did not start", body))


def _vanished(deployment: UUID, blocks: list[UUID]) -> AutomationCore:
    signs_of_life = ["heartbeat", "Completed", "Flagged", "Failed", "Crashed", "Cancelled"]
    crash = ChangeFlowRunState.model_validate({"state": "CRASHED", "message": SILENT})
    actions = [crash, *_notifications(blocks, "crashed", f"{SILENT}\n\n{RUN}")]
    return AutomationCore(
        name=VANISHED, trigger=_missed(deployment, ["heartbeat"], signs_of_life, SILENCE), actions=actions
    )


def _missed(deployment: UUID, after: list[str], expected: list[str], within: timedelta) -> EventTrigger:
    """Fires for a run of the deployment if one of the events `after` is not followed in time by an expected one."""
    return EventTrigger.model_validate(
        {
            "match": {"prefect.resource.id": "prefect.flow-run.*"},
            "match_related": {"prefect.resource.id": f"prefect.deployment.{deployment}"},
            "after": {f"prefect.flow-run.{name}" for name in after},
            "expect": {f"prefect.flow-run.{name}" for name in expected},
            "for_each": {"prefect.resource.id"},
            "posture": "Proactive",
            "within": within,
        }
    )


def _notifications(blocks: list[UUID], outcome: str, body: str) -> list[Any]:
    subject = f"premise-rank: {NIGHTLY} {outcome}"
    return [SendNotification(block_document_id=block, subject=subject, body=body) for block in blocks]
