"""The deployments that `premise up` makes. prefect.yaml declares the same, and a test holds the two equal."""

from contextlib import suppress
from typing import Any

from prefect import get_client
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.deployments.runner import EntrypointType, RunnerDeployment
from prefect.exceptions import ObjectAlreadyExists
from prefect.schedules import Cron
from prefect.workers.process import ProcessWorker

from flows.runtime.decorators import flow_named
from flows.runtime.served_runs import as_flow
from flows.settings.settings import GPU_POOL, NIGHTLY, POOL, Settings
from pipelines.workspace.workspace import Workspace

STAGES = "ingest", "tokenize", "embed", "regions", "encoders", "train", "score", "publish", "deliver"
FLOWS: dict[str, Any] = {name: as_flow(flow_named(name)) for name in (NIGHTLY, *STAGES, "backfill", "study")}
# Nights run one at a time by the limit of this queue, which the server counts in its database. A deployment's own
# limit is a lease, and Prefect ends a run that cannot renew it, as when the server restarts.
NIGHTS_QUEUE = "nights"


def deploy(workspace: Workspace, settings: Settings, overrides: dict[str, Any]) -> None:
    template = ProcessWorker.get_default_base_job_template()
    pools, schedule = settings.pools.model_dump(), settings.schedule
    for pool in {POOL, GPU_POOL, *pools.values()}:
        with get_client(sync_client=True) as client, suppress(ObjectAlreadyExists):
            client.create_work_pool(WorkPoolCreate(name=pool, type=ProcessWorker.type, base_job_template=template))
    with get_client(sync_client=True) as client:
        with suppress(ObjectAlreadyExists):
            client.create_work_queue(NIGHTS_QUEUE, work_pool_name=POOL)
        client.update_work_queue(client.read_work_queue_by_name(NIGHTS_QUEUE, POOL).id, concurrency_limit=1)
    # Runs start in a temporary folder, so the workspace is passed as an absolute path.
    parameters = {"workspace": str(workspace.root)} | ({"settings": overrides} if overrides else {})
    for name, flow in FLOWS.items():
        nightly = name == NIGHTLY
        RunnerDeployment.from_flow(
            flow,
            name=name,
            work_pool_name=pools.get(name, POOL),
            parameters=parameters,
            entrypoint_type=EntrypointType.MODULE_PATH,
            schedule=Cron(f"0 {schedule.hour} * * *", timezone=schedule.timezone, slug="nightly") if nightly else None,
            work_queue_name=NIGHTS_QUEUE if nightly else None,
            concurrency_limit=None,  # An earlier release set one.
        ).apply()
