"""`premise status`: whether the ranking is fresh, and what the workspace holds."""

import json
import shutil
from datetime import datetime
from typing import Any

import duckdb

from flows.cli.printing import print_table, printable
from flows.runtime.last_failure import standing_failure
from flows.settings.settings import Settings
from model.errors import UserError
from pipelines.catalogue.catalogue import Catalogue
from pipelines.catalogue.snapshots import Catalogues
from pipelines.publishing.guards import written_at
from pipelines.registry.models import Models
from pipelines.shards.folder import Part, ShardFolder
from pipelines.stages.all_stages import STAGES
from pipelines.warehouse.history import PastRun, history, overdue
from pipelines.warehouse.query import reading
from pipelines.workspace.disk_use import disk_use, megabytes
from pipelines.workspace.faults import damaged_warehouse
from pipelines.workspace.workspace import Workspace

RUNS_SHOWN = 7


def status(workspace: Workspace, settings: Settings, as_json: bool) -> None:
    if not workspace.settings.exists():
        raise UserError(f"{workspace.root} is no workspace. Check --workspace, or make it with `premise rank`.")
    runs = _runs(workspace)
    model = Models(workspace).current()
    failure = standing_failure(workspace)
    why_overdue = overdue(runs, settings.schedule.overdue_hours)
    facts: dict[str, Any] = {
        "overdue": why_overdue is not None,
        "ranking": max((run.as_of for run in runs), default=None),
        "model": model and model.id,
        "model_made_at": model.card.created_at.replace(tzinfo=None) if model and model.card.recipe else None,
        "pinned": settings.model.pinned is not None,
        "last_failure": failure.model_dump(exclude={"is_announced"}) if failure else None,
        "stages": _stages(workspace.shard_folder, runs),
        "runs": [_shown(run) for run in runs[:RUNS_SHOWN]],
        "bytes": dict(disk_use(workspace)),
        "free_bytes": shutil.disk_usage(workspace.root).free,
    }
    if as_json:
        print(json.dumps(facts, indent=2, default=_text))
    else:
        _print(facts)
    if why_overdue:
        raise UserError(f"The ranking is overdue: {why_overdue}. Run `premise rank`, and check that `premise up` runs.")


def _runs(workspace: Workspace) -> list[PastRun]:
    if not workspace.warehouse.exists():
        return []
    with reading(workspace.warehouse) as warehouse:
        try:
            return history(warehouse)
        except duckdb.Error as error:
            raise damaged_warehouse(error) or UserError(
                f"Cannot read the runs in {workspace.warehouse}. {error}"
            ) from error


def _stages(shards: ShardFolder, runs: list[PastRun]) -> list[dict[str, Any]]:
    """Returns a row for ingest, for each of the STAGES, and for publish."""
    catalogues = Catalogues(shards)
    catalogue = catalogues.current()

    def row(stage: str, ran_at: datetime | None, rows: int | None, covers: str | None) -> dict[str, Any]:
        """`covers` is the id of the catalogue that the stage last finished."""
        if ran_at is None:
            state = "not run"
        elif catalogue and covers == catalogue.id:
            state = "fresh"
        else:
            state = "behind"
        return {"stage": stage, "state": state, "last_ran_at": ran_at, "rows": rows}

    read_at = catalogues.folder.written_at()
    rows_read = catalogue.contents.rows_read if catalogue else None
    rows = [row("ingest", read_at, rows_read, _unless_rewritten(catalogue, read_at))]
    for stage in STAGES:
        if stage.is_in_status:
            store = _latest(shards / stage.store, catalogue)
            manifest = store.manifest() or {}
            stored = sum(Part(*part).rows for part in manifest["parts"]) if manifest else None
            rows.append(row(stage.name, store.written_at(), stored, manifest.get("covers")))
    if run := max(runs, key=lambda run: run.as_of, default=None):
        return [*rows, row("publish", run.finished_at, run.reviews_ranked, run.catalogue_id)]
    return [*rows, row("publish", None, None, None)]


def _latest(stores: ShardFolder, catalogue: Catalogue | None) -> ShardFolder:
    """Cleaning writes the stores of older models again, so one that has finished the catalogue comes first."""

    def lateness(folder: ShardFolder) -> tuple[bool, datetime]:
        covers = (folder.manifest() or {}).get("covers")
        return catalogue is not None and covers == catalogue.id, folder.written_at() or datetime.min

    return max((stores / name for name in stores.folders()), key=lateness, default=stores)


def _unless_rewritten(catalogue: Catalogue | None, read_at: datetime | None) -> str | None:
    """Returns the catalogue's id, unless a review file has been written since it was read."""
    if catalogue is None or read_at is None:
        return None
    return catalogue.id if (written_at(catalogue) or read_at) <= read_at else None


def _shown(run: PastRun) -> dict[str, Any]:
    columns = ("as_of", "finished_at", "is_backfill", "ranker", "reviews_ranked", "reviews_scored")
    ndcg = round(run.ndcg["test"], 3) if "test" in run.ndcg else None
    return {**{name: getattr(run, name) for name in columns}, "test_ndcg@5": ndcg, "flags": run.flags}


def _text(value: Any) -> str:
    return f"{value:%Y-%m-%d %H:%M:%S}" if isinstance(value, datetime) else "" if value is None else str(value)


def _print(facts: dict[str, Any]) -> None:
    print(f"Ranking: {facts['ranking'] or 'none'}, {'OVERDUE' if facts['overdue'] else 'on time'}. Times are UTC.")
    made = f", made {_text(facts['model_made_at'])}" if facts["model_made_at"] else ""
    print(f"Model: {facts['model'] or 'none'}{made}{', pinned' if facts['pinned'] else ''}")
    if failure := facts["last_failure"]:
        print(printable(f"The last {failure['flow']} failed at {_text(failure['at'])}: {failure['why']}"))
    for rows in filter(None, (facts["stages"], facts["runs"])):
        print()
        print_table(list(rows[0]), [[_text(value) for value in row.values()] for row in rows])
    sizes = ", ".join(f"{name} {megabytes(size)}" for name, size in facts["bytes"].items())
    print(f"\nDisk: {sizes}; {megabytes(facts['free_bytes'])} free")
