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
from flows import settings_file
from flows.server import prefect_api
from pipelines.models import Models
from pipelines.warehouse.history import glance
from pipelines.workspace import Workspace


def _rank(workspace: Workspace, as_of: str) -> dict[str, Any]:
    premise = str(Path(sys.executable).with_name("premise"))
    status, seconds, peak = measure([premise, "rank", "--as-of", as_of, "--workspace", str(workspace.root)], sys.stderr)
    if status:
        sys.exit(status)
    run = glance(workspace.warehouse)[0]
    return {
        "seconds": round(seconds, 1),
        "gib": round(peak / 2**30, 2),
        "ranked": run.reviews_ranked,
        "scored": run.reviews_scored,
    }


def nights(data: Path, model: Path, folder: Path, reviews: int) -> dict[str, Any]:
    shutil.rmtree(folder, ignore_errors=True)
    workspace, files = Workspace(folder / "workspace"), folder / "files"
    adopted = Models(workspace).adopt(model)
    sources = {"sources.reviews": [str(files / "reviews.parquet")], "sources.products": str(files / "products.parquet")}
    settings_file.save(workspace, {**sources, "model.pinned": adopted.id})
    write_corpus(data, files, reviews, new=False)
    whole = _rank(workspace, "2026-01-01")
    write_corpus(data, files, reviews)  # The export is written anew, so all of it must be read again.
    night = _rank(workspace, "2026-01-02")
    return {
        "ranker": adopted.card.ranker,
        "whole": whole,
        "night": night,
        "share": round(night["seconds"] / whole["seconds"], 3),
    }


if __name__ == "__main__":
    data, model, folder = (Path(name).absolute() for name in sys.argv[1:4])
    with prefect_api(Workspace(folder / "server")):
        for reviews in sys.argv[4:]:
            print(json.dumps(nights(data, model, folder / reviews, int(reviews))), flush=True)
