"""A whole ranking, then a night with 1% new reviews, as `premise rank` runs them against a running Prefect server.

python -m benchmarks.nights DATA MODEL_WORKSPACE FOLDER REVIEWS...

It prints a line of JSON for each number of reviews. Comparing their first runs shows how time and memory scale.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

from benchmarks.corpus import write_corpus
from benchmarks.whole_run import measure
from flows.runtime.server import prefect_api
from flows.settings import settings_file
from pipelines.registry.models import Models
from pipelines.warehouse.history import glance
from pipelines.workspace.workspace import Workspace


def premise(workspace: Workspace, *arguments: str) -> dict[str, Any]:
    program = str(Path(sys.executable).with_name("premise"))
    status, seconds, peak = measure([program, *arguments, "--workspace", str(workspace.root)], sys.stderr)
    if status:
        sys.exit(status)
    return {"seconds": round(seconds, 1), "gib": round(peak / 2**30, 2)}


def rank(workspace: Workspace, as_of: str) -> dict[str, Any]:
    cost = premise(workspace, "rank", "--as-of", as_of)
    run = glance(workspace.warehouse)[0]
    return {"ranker": run.ranker, **cost, "ranked": run.reviews_ranked, "scored": run.reviews_scored}


def pinned_workspace(model: Path, folder: Path) -> tuple[Workspace, Path]:
    """A new one with another's model, and the folder where it expects its sources."""
    workspace, files = Workspace(folder / "workspace"), folder / "files"
    shutil.rmtree(workspace.root, ignore_errors=True)
    sources = {"sources.reviews": [str(files / "reviews.parquet")], "sources.products": str(files / "products.parquet")}
    settings_file.save(workspace, {**sources, "model.pinned": Models(workspace).adopt(model).id})
    return workspace, files


def nights(data: Path, model: Path, folder: Path, reviews: int) -> dict[str, Any]:
    workspace, files = pinned_workspace(model, folder)
    write_corpus(data, files, reviews, new=False)
    whole = rank(workspace, "2026-01-01")
    write_corpus(data, files, reviews)  # The export is written anew, so all of it must be read again.
    night = rank(workspace, "2026-01-02")
    return {"whole": whole, "night": night, "share": round(night["seconds"] / whole["seconds"], 3)}


if __name__ == "__main__":
    data, model, folder = (Path(name).absolute() for name in sys.argv[1:4])
    with prefect_api(Workspace(folder / "server")):
        for reviews in sys.argv[4:]:
            print(json.dumps(nights(data, model, folder / reviews, int(reviews))), flush=True)
