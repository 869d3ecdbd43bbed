"""Hands a stage to the workers of another Prefect work pool, and waits for it."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flows.runtime.current_run import deployment_name, has_tag
from flows.settings.settings import POOL, PoolSettings
from model.errors import UserError
from model.progress import log

POLL_SECONDS = 2
TAG = "handed-over"
POLICY_TAG = "retraining"


def is_handed_over() -> bool:
    """Tells whether another run started this one, through `Pools.run`."""
    return has_tag(TAG)


def is_for_policy() -> bool:
    """Tells whether a night started this run because [retrain] said so."""
    return has_tag(POLICY_TAG)


@dataclass(frozen=True)
class Pools:
    """The work pools of a run. Each stage that may have one is named as its deployment is."""

    settings: PoolSettings
    workspace: Path
    overrides: dict[str, Any]

    def has_own(self, stage: str) -> bool:
        """Tells whether the stage is to be handed to another pool. The run that receives it does the work itself."""
        return getattr(self.settings, stage) != POOL and deployment_name() != stage

    def run(self, stage: str, parameters: dict[str, Any], by_policy: bool = False) -> None:
        """Runs the stage's deployment with this run's workspace and settings, and waits until it has ended."""
        parameters = {"workspace": str(self.workspace), "settings": self.overrides, **parameters}
        _run_in_pool(stage, getattr(self.settings, stage), parameters, [TAG, POLICY_TAG] if by_policy else [TAG])

    def encode(self, job: str) -> None:
        self.run("encoders", {"job": job})


def _run_in_pool(stage: str, pool: str, parameters: dict[str, Any], tags: list[str]) -> None:
    from prefect import get_client
    from prefect.deployments import run_deployment
    from prefect.exceptions import ObjectNotFound
    from prefect.states import Cancelled

    name = f"{stage}/{stage}"
    client: Any
    with get_client(sync_client=True) as client:
        try:
            deployed_to = client.read_deployment_by_name(name).work_pool_name
        except ObjectNotFound:
            deployed_to = None
        if deployed_to != pool:
            raise UserError(
                f"pools.{stage} is {pool}, but this Prefect server has no deployment {name} in that pool. "
                "Start `premise up` again, and set PREFECT_API_URL to its server."
            )
        _require_worker(client, stage, pool)
        log.info("%s: handed to the work pool %s", stage, pool)
        handed: Any = run_deployment(name, parameters=parameters, tags=tags, timeout=0)
        try:
            while not (handed := client.read_flow_run(handed.id)).state.is_final():
                _require_worker(client, stage, pool)
                time.sleep(POLL_SECONDS)
        finally:
            if handed.state.is_scheduled():  # Or a worker that starts next week would find it waiting.
                client.set_flow_run_state(handed.id, Cancelled(), force=True)
    if not handed.state.is_completed():
        raise UserError(f"{stage} ended as {handed.state.name} in the work pool {pool}: {handed.state.message}")


def _require_worker(client: Any, stage: str, pool: str) -> None:
    if not any(worker.status == "ONLINE" for worker in client.read_workers_for_work_pool(pool)):
        raise UserError(
            f"pools.{stage} is {pool}, and no worker of that pool is online. "
            f"Start one with `premise worker --pool {pool}`, or remove the setting."
        )
