"""Prefect's automations for what a night cannot report itself: that it never started, or that its machine vanished."""

from datetime import timedelta
from typing import Any
from uuid import UUID

from prefect import get_client
from prefect.events.actions import ChangeFlowRunState, SendNotification
from prefect.events.schemas.automations import AutomationCore, EventTrigger
from prefect.exceptions import ObjectNotFound

from flows.settings.settings import NIGHTLY, Settings
from model.progress import log

NOT_STARTED = "premise-rank: a night did not start"
VANISHED = "premise-rank: a night vanished"
# A run sends Prefect a heartbeat every three minutes.
SILENCE = timedelta(minutes=15)
RUN = "Flow run {{ flow_run.id }}"


def set_automations(settings: Settings, has_own_server: bool) -> bool:
    """Makes the server's automations match the settings. Returns False if a block does not exist yet."""
    client: Any
    with get_client(sync_client=True) as client:
        blocks = [_block_id(client, name) for name in settings.notify.blocks]
        known = [block for block in blocks if block]
        deployment = client.read_deployment_by_name(f"{NIGHTLY}/{NIGHTLY}").id
        wanted = {
            NOT_STARTED: _not_started(deployment, known, settings.schedule.late_minutes) if known else None,
            # A server of our own goes down with the night, and `premise up` settles the night when it is back.
            VANISHED: None if has_own_server else _vanished(deployment, known),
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
    return len(known) == len(blocks)


def _block_id(client: Any, name: str) -> UUID | None:
    kind, _, own_name = name.partition("/")
    try:
        return client.read_block_document_by_name(own_name, kind, include_secrets=False).id
    except ObjectNotFound:
        log.debug("There is no block %s yet", name)
        return None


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
    why = f"It has been silent for {SILENCE.seconds // 60} minutes, so its machine is probably down."
    crash = ChangeFlowRunState.model_validate({"state": "CRASHED", "message": why})
    actions = [crash, *_notifications(blocks, "crashed", f"{why}\n\n{RUN}")]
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
