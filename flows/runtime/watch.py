"""What `premise up` does besides running a worker: it sees to it that no night is lost without a word."""

from datetime import timedelta
from typing import Any, Self
from uuid import UUID

import httpx
from prefect import get_client
from prefect.exceptions import ObjectNotFound

from flows.runtime.automations import set_automations
from flows.runtime.crashes import settle_dead_runs, settle_lost_runs
from flows.runtime.last_failure import last_failure
from flows.settings import settings_file
from flows.settings.settings import NIGHTLY
from model.errors import UserError, first_line
from model.progress import log
from pipelines.workspace.workspace import Workspace

# A run has this long from Prefect's first word of it to its first step.
STARTING = timedelta(minutes=10)
SECOND_TRY = "second-try"


class Watch:
    def __init__(self, workspace: Workspace, overrides: dict[str, Any], has_own_server: bool) -> None:
        self.workspace = workspace
        self.overrides = overrides
        self.has_own_server = has_own_server
        self._automated: object = None  # the settings that the automations were last made from

    def __enter__(self) -> Self:
        """Enter before the worker starts. No night can be starting on a server that has only just come up."""
        self._settle(timedelta(0) if self.has_own_server else STARTING)
        self._repeat_crashed_night()
        return self

    def __exit__(self, *_: object) -> None:
        """A worker that stops kills its runs, which therefore cannot announce themselves."""
        self.look()

    def look(self) -> None:
        """Call it now and then. A passing error must not stop the worker."""
        try:
            self._settle(STARTING)
        except (UserError, OSError, httpx.HTTPError) as error:
            log.warning("Could not check the runs and the alerts: %s", first_line(error))

    def _settle(self, patience: timedelta) -> None:
        # This comes first, since it fails without a server, and the notes of dead runs then stay for later.
        settle_lost_runs(self.workspace, self.overrides, NIGHTLY, patience)
        settle_dead_runs(self.workspace, self.overrides)
        settings = settings_file.load(self.workspace, self.overrides)
        wanted = settings.notify.blocks, settings.schedule.late_minutes
        if wanted != self._automated and set_automations(settings, self.has_own_server):
            self._automated = wanted

    def _repeat_crashed_night(self) -> None:
        """Runs the last night again if it crashed. It does so once, since the night may be what stopped the machine."""
        failure = last_failure(self.workspace)
        if failure is None or failure.flow != NIGHTLY or failure.run_id is None:
            return
        client: Any
        with get_client(sync_client=True) as client:
            try:
                night = client.read_flow_run(UUID(failure.run_id))
            except ObjectNotFound:
                return
            if night.deployment_id and night.state.is_crashed() and SECOND_TRY not in night.tags:
                log.info("The last night crashed, so it runs again")
                client.create_flow_run_from_deployment(
                    night.deployment_id, parameters=night.parameters, tags=[SECOND_TRY], idempotency_key=failure.run_id
                )
