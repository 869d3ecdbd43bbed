"""Times the ingest of the same reviews from Parquet and from PostgreSQL, and then a night with 1% changed.

python -m benchmarks.databases DATA FOLDER POSTGRESQL_URL [REVIEWS]

DATA holds reviews.parquet and products.parquet. The table benchmark_reviews is made, and dropped at the end.
"""

import json
import shutil
import statistics
import sys
from pathlib import Path

import pyarrow.parquet as pq
import sqlalchemy as sa

from benchmarks.corpus import Corpus
from benchmarks.whole_run import measure
from pipelines.connections.databases import Database

RUNS = 3
TABLE = "benchmark_reviews"
COLUMNS = {
    "product_id": "TEXT",
    "review_id": "TEXT",
    "text": "TEXT",
    "rating": "REAL",
    "posted_at": "TIMESTAMP",
    "votes": "BIGINT",
}
INGEST = """
import json, sys
from pipelines.catalogue.settings import ShardSettings
from pipelines.catalogue.ingest import ingest
from pipelines.sources.settings import SourceSettings
from pipelines.workspace.workspace import Workspace
ingest(Workspace(sys.argv[1]), SourceSettings(**json.loads(sys.argv[2])), ShardSettings())
"""


def load(database: Database, reviews: Path) -> None:
    typed = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
    with database.transaction(read_only=False) as connection:
        connection.exec_driver_sql(
            f"CREATE TABLE {TABLE} (row_id SERIAL PRIMARY KEY, {typed}, updated_at TIMESTAMP DEFAULT now())"
        )
        with connection.connection.cursor().copy(f"COPY {TABLE} ({', '.join(COLUMNS)}) FROM STDIN") as copy:
            for batch in pq.ParquetFile(reviews).iter_batches(columns=list(COLUMNS)):
                for row in zip(*batch.to_pydict().values(), strict=True):
                    copy.write_row(row)


def timed(workspace: Path, sources: dict[str, object]) -> tuple[float, float]:
    """Returns the seconds and the peak GiB of one ingest, in a process of its own."""
    cost = measure([sys.executable, "-c", INGEST, str(workspace), json.dumps(sources)], sys.stderr)
    if cost.status:
        sys.exit(cost.status)
    return cost.seconds, cost.peak_bytes / 2**30


def main(data: Path, folder: Path, url: str, reviews: int) -> None:
    Corpus.of(data, folder, reviews).write_export(folder / "reviews.parquet")
    database = Database(url, "sources")
    load(database, folder / "reviews.parquet")
    in_database: dict[str, object] = {"reviews": [url], "table": TABLE}
    ways: dict[str, dict[str, object]] = {
        "Parquet": {"reviews": [str(folder / "reviews.parquet")]},
        "PostgreSQL": in_database,
        "PostgreSQL, with change times": in_database | {"changed_at": "updated_at"},
    }
    results: dict[str, list[tuple[float, float]]] = {}
    try:
        for run in range(RUNS):
            for name, sources in ways.items():
                shutil.rmtree(folder / "workspace", ignore_errors=True)
                results.setdefault(name, []).append(timed(folder / "workspace", sources))
            results.setdefault("Then nothing changed", []).append(timed(folder / "workspace", sources))
            with database.transaction(read_only=False) as connection:
                edit = f"UPDATE {TABLE} SET text = text || '.', updated_at = now() WHERE row_id % 100 = :run"
                connection.execute(sa.text(edit), {"run": run})
            results.setdefault("Then 1% changed", []).append(timed(folder / "workspace", sources))
    finally:
        with database.transaction(read_only=False) as connection:
            connection.exec_driver_sql(f"DROP TABLE {TABLE}")
    for name, runs in results.items():
        seconds, peak = (statistics.median(figures) for figures in zip(*runs, strict=True))
        print(f"{name}: {seconds:.1f} s, {peak:.2f} GiB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).absolute(), sys.argv[3], int(sys.argv[4]) if sys.argv[4:] else 10**6)
