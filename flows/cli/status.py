"""`premise status`: whether the ranking is fresh, and what the workspace holds."""

import json
import shutil
from collections import Counter
from datetime import UTC, datetime, time, timedelta
from typing import Any

import duckdb
from pydantic import BaseModel

from flows.cli.printing import print_table, printable
from flows.settings.settings import Settings
from model.errors import UserError
from pipelines.catalogue.catalogue import Catalogue, Catalogues
from pipelines.publishing.guards import written_at
from pipelines.registry.models import Models
from pipelines.shards.folder import ShardFolder
from pipelines.warehouse.history import PastRun, history
from pipelines.warehouse.query import reading
from pipelines.workspace.workspace import Workspace

FAILURE = "last-failure.json"
STORES = {"tokenize": "tokens", "embed": "words", "regions": "regions", "score": "scores"}
RUNS_SHOWN = 7


class Failure(BaseModel):
    at: datetime
    flow: str
    why: str


def status(workspace: Workspace, settings: Settings, as_json: bool) -> None:
    if not workspace.settings.exists():
        raise UserError(f"{workspace.root} is no workspace. Check --workspace, or make it with `premise rank`.")
    runs, model, note = _runs(workspace), Models(workspace).current(), workspace.notes / FAILURE
    overdue = _overdue(runs, settings.schedule.overdue_hours)
    facts: dict[str, Any] = {
        "overdue": overdue is not None,
        "ranking": max((run.as_of for run in runs), default=None),
        "model": model and model.id,
        "model_made_at": model.card.created_at.replace(tzinfo=None) if model and model.spec.learns else None,
        "pinned": settings.model.pinned is not None,
        "last_failure": Failure.model_validate_json(note.read_bytes()).model_dump() if note.exists() else None,
        "stages": _stages(workspace.shard_folder, runs),
        "runs": [_shown(run) for run in runs[:RUNS_SHOWN]],
        "bytes": dict(disk_use(workspace)),
        "free_bytes": shutil.disk_usage(workspace.root).free,
    }
    if as_json:
        print(json.dumps(facts, indent=2, default=_text))
    else:
        _print(facts)
    if overdue:
        raise UserError(f"The ranking is overdue: {overdue}. Run `premise rank`, and check that `premise up` runs.")


def disk_use(workspace: Workspace) -> Counter[str]:
    """Bytes for each of the workspace's folders. Models share files with vectors/, which are counted once."""
    used, seen = Counter({"shards": sum(workspace.shard_folder.sizes().values())}), set()
    folders = workspace.models, workspace.vectors, workspace.checkpoints, workspace.downloads, workspace.prefect
    for place in (workspace.warehouse, *folders):
        for file in (place, *place.rglob("*")):
            if file.is_file() and (facts := file.stat()).st_ino not in seen:
                seen.add(facts.st_ino)
                used[place.stem] += facts.st_size
    return used


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


def _runs(workspace: Workspace) -> list[PastRun]:
    if not workspace.warehouse.exists():
        return []
    with reading(workspace.warehouse) as warehouse:
        try:
            return history(warehouse)
        except duckdb.Error as error:
            raise UserError(f"Cannot read the runs in {workspace.warehouse}. {error}") from error


def _overdue(runs: list[PastRun], most_hours: float) -> str | None:
    """Ranking an old date today does not make the ranking fresh."""
    if not runs:
        return "nothing has been published"
    fresh_at = max(min(run.finished_at, datetime.combine(run.as_of, time.max)) for run in runs)
    hours = (datetime.now(UTC).replace(tzinfo=None) - fresh_at) / timedelta(hours=1)
    return f"it is {hours:,.0f} hours old, and schedule.overdue_hours is {most_hours:g}" if hours > most_hours else None


def _stages(shards: ShardFolder, runs: list[PastRun]) -> list[dict[str, Any]]:
    catalogues = Catalogues(shards)
    catalogue = catalogues.current()

    def row(stage: str, at: datetime | None, rows: int | None, covers: str | None) -> dict[str, Any]:
        state = "not run" if at is None else "fresh" if catalogue and covers == catalogue.id else "behind"
        return {"stage": stage, "state": state, "last_ran_at": at, "rows": rows}

    read_at = catalogues.folder.written_at()
    rows = [
        row(
            "ingest",
            read_at,
            catalogue.contents.rows_read if catalogue else None,
            _unless_rewritten(catalogue, read_at),
        )
    ]
    for stage, name in STORES.items():
        folders = [shards / name / folder for folder in (shards / name).folders()]
        last = max(folders, key=lambda folder: folder.written_at() or datetime.min, default=shards / name)
        manifest = last.manifest() or {}
        count = sum(part[2] for part in manifest["parts"]) if manifest else None
        rows.append(row(stage, last.written_at(), count, manifest.get("covers")))
    run = max(runs, key=lambda run: run.as_of, default=None)
    facts = (run.finished_at, run.reviews_ranked, run.catalogue_id) if run else (None, None, None)
    return [*rows, row("publish", *facts)]


def _unless_rewritten(catalogue: Catalogue | None, read_at: datetime | None) -> str | None:
    return catalogue.id if catalogue and read_at and (written_at(catalogue) or read_at) <= read_at else None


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
