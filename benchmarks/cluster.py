"""A first ranking with the local runner, and on a Dask cluster of one and of two workers with a core each.

python -m benchmarks.cluster FOLDER --model WORKSPACE [--reviews N] [--fitted]

The scheduler and each worker have a host of their own, and the shards are in S3. The flow, the scheduler and the store
run on this machine too, so with two cores they take time from two workers, but not from one.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.corpus import Corpus
from benchmarks.hosts import LOOPBACK, Host, Network
from benchmarks.services import AWS_VARIABLES, Cluster, seaweedfs
from model.errors import UserError
from pipelines.workspace.database import connect

REVIEWS = 100_000
DAY = "2026-01-01"
RANKING = "SELECT product_id, review_id, rank, display_rank, score FROM ranked_reviews ORDER BY ALL"


def cluster_figures(
    data: Path, model: Path, folder: Path, reviews: int = REVIEWS, is_fitted: bool = False
) -> dict[str, Any]:
    """`data` is as for `Corpus.of`, and `model` as for `--model`. What is written in `folder` is removed again.

    With `is_fitted`, the cluster is given the reader and the topics that the local run has fitted.
    """
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise UserError("Two workers with a core each need a machine with two cores.")
    folder.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=folder) as name,
        Network(root := Path(name).resolve()) as network,
        seaweedfs(root, network.main) as store,
    ):
        corpus = Corpus.of(data, root / "corpus", reviews)
        corpus.write_export(root / "export.parquet")
        sources = [str(root / "export.parquet"), "--products", str(corpus.products)]
        # This one comes first, since it can download the encoder.
        seconds = {"local": _seconds_to_rank(LOOPBACK, root / "local", sources, model, {})}
        given = root / "local" if is_fitted else model
        for run, own in (("one_worker", cores[:1]), ("two_workers", cores[:2])):
            with Cluster(root, network.add_host()) as cluster:
                for core in own:
                    host = network.add_host()
                    pinned = host._replace(prefix=(*host.prefix, "taskset", "--cpu-list", str(core)))
                    cluster.add_worker(f"core-{core}", "--nthreads=1", "--memory-limit=0", host=pinned)
                settings = {"engine.runner": "dask", "engine.address": cluster.address}
                settings["shards.url"] = f"s3://shop/{run}?{store.options}"
                seconds[run] = _seconds_to_rank(network.main, root / run, sources, given, settings)
        local, *others = (_ranking(root / run) for run in seconds)
    pairs = [pair for other in others for pair in zip(local, other, strict=True)]
    moved = sum(one[:-1] != other[:-1] for one, other in pairs)
    return {
        "reviews": len(local),
        "cluster_fits_reader_and_topics": not is_fitted,
        "seconds": {run: round(value, 1) for run, value in seconds.items()},
        "two_workers_speedup": round(seconds["one_worker"] / seconds["two_workers"], 2),
        "rankings_are_equal": not moved,
        "ranks_that_differ": moved,
        "greatest_score_difference": max(abs(one[-1] - other[-1]) for one, other in pairs),
    }


def _seconds_to_rank(host: Host, workspace: Path, sources: list[str], model: Path, settings: dict[str, str]) -> float:
    workspace.mkdir()
    (workspace / "premise.toml").write_text("".join(f"{key} = {json.dumps(settings[key])}\n" for key in settings))
    premise = [*host.prefix, sys.executable, "-P", "-c", "from flows.cli import main; main()"]
    # Without a Prefect server, which the hosts could not reach.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    command = [
        *premise,
        "rank",
        *sources,
        "--model",
        str(model.resolve()),
        "--as-of",
        DAY,
        "--workspace",
        str(workspace),
    ]
    started = time.monotonic()
    subprocess.run(command, env=environment | AWS_VARIABLES, stdout=sys.stderr, check=True)
    return time.monotonic() - started


def _ranking(workspace: Path) -> list[tuple[Any, ...]]:
    with connect(workspace / "warehouse.duckdb", read_only=True) as warehouse:
        return warehouse.execute(RANKING).fetchall()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with reviews.parquet and products.parquet")
    parser.add_argument("--model", type=Path, required=True, help="a workspace that has trained one")
    parser.add_argument("--reviews", type=int, default=REVIEWS)
    parser.add_argument("--fitted", action="store_true", help="give the cluster the local run's reader and topics")
    parser.add_argument("--folder", type=Path, default=Path("build"), help="in which to work")
    options = parser.parse_args()
    try:
        figures = cluster_figures(options.data, options.model, options.folder, options.reviews, options.fitted)
    except UserError as error:
        sys.exit(str(error))
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()
