"""Reads what a workspace has published and delivered, and works out what that should be."""

import shutil
import sqlite3
from contextlib import closing

import duckdb

from pipelines.workspace.workspace import Workspace

DAMAGED = "damaged"
LATEST = "WHERE as_of = (SELECT max(as_of) FROM runs) ORDER BY ALL"
# A network's score can differ in its last digits from batch to batch.
QUERIES = [
    f"SELECT * EXCLUDE (run_id) REPLACE (round(score, 2) AS score) FROM top_reviews {LATEST}",
    *(
        f"SELECT * EXCLUDE (run_id) FROM {table} {LATEST}"
        for table in ("page_places", "review_flags", "review_topics", "highlights")
    ),
    f"SELECT product_id, kind, label, review_id, quote FROM complaint_alerts {LATEST}",
    f"SELECT ranker, split, metric, round(value, 6) FROM metrics {LATEST}",
]


def published(workspace):
    if not workspace.warehouse.exists():
        return None
    try:
        with duckdb.connect(workspace.warehouse, read_only=True) as warehouse:
            return [warehouse.execute(query).fetchall() for query in QUERIES]
    except duckdb.Error:
        return DAMAGED


def delivered(workspace):
    with closing(sqlite3.connect(workspace.root / "storefront.db")) as storefront:
        return storefront.execute(
            "SELECT product_id, display_rank, review_id, text FROM premise_reviews ORDER BY 1, 2"
        ).fetchall()


def from_scratch(world, damage, premise, day):
    """Ranks the same sources in a new workspace that has only the settings, the overrides and the undamaged models."""
    fresh = Workspace(world.folder / "from scratch")
    shutil.rmtree(fresh.root, ignore_errors=True)
    shutil.copytree(world.workspace.models, fresh.models)
    damage.restore_models(fresh.models)
    for file in (world.workspace.settings, world.workspace.overrides):
        if file.exists():
            shutil.copy(file, fresh.root)
    premise("rank", "--as-of", day, "--set", "report.nightly=false", workspace=fresh.root)
    return published(fresh), delivered(fresh)
