"""Compares the rankers on the test products of every catalogue with votes, and with people's own scores.

python -m benchmarks.votes DATA FOLDER [CATALOGUE...]

It prints the tables of docs/results.md. FOLDER keeps each catalogue's workspace, so a second run resumes the first.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from scipy.stats import spearmanr

from benchmarks.catalogues import FILES, premise, print_table, workspace_for, workspace_of
from flows.runtime.server import prefect_api
from flows.settings import settings_file
from model.metrics.intervals import RESAMPLES
from pipelines.warehouse.query import reading
from pipelines.workspace.database import connect
from pipelines.workspace.workspace import Workspace

PLUS, ZERO = "premise-plus", "premise-zero"
UNTRAINED = f"{PLUS} plus.network=false"
RANKERS = (PLUS, "lambdamart", ZERO, "length", "random")
COLUMNS = (PLUS, UNTRAINED, *RANKERS[1:])
WITHOUT_CONTEXT = ("--set", "signals.records=false")
STEAM_COLUMNS = ["minutes_played", "reviews_written", "games_owned", "bought_here", "received_for_free"]
METRICS = ("ndcg@5", "neighbour_accuracy", "map")
# Each lead is that of a ranker over the best of its rivals in each catalogue.
LEADS = {
    "`premise-plus` over the better of `lambdamart` and `length`": (PLUS, ["lambdamart", "length"]),
    "`premise-plus` over `lambdamart`": (PLUS, ["lambdamart"]),
    "`premise-plus` over `length`": (PLUS, ["length"]),
    "`premise-plus` over itself with the network untrained": (PLUS, [UNTRAINED]),
    "`premise-zero` over `length`": (ZERO, ["length"]),
}
BY_PRODUCT = """
SELECT metric, variant, list(100 * value ORDER BY product_id) FROM compare_products
WHERE comparison = ? GROUP BY ALL
"""
# The people's scores come without a catalogue to train on, so a model of another Amazon catalogue scores them.
LENDER = "amazon-2014"

# Each judged product's points, by metric and variant.
Figures = dict[tuple[str, str], np.ndarray]


def compared(workspace: Workspace, name: str, rankers: Sequence[str], *options: str) -> Figures:
    premise(workspace, "compare", "--ranker", ",".join(rankers), "--name", name, *options)
    with reading(workspace.warehouse) as warehouse:
        rows = warehouse.execute(BY_PRODUCT, [name]).fetchall()
    return {(metric, variant): np.array(values) for metric, variant, values in rows}


def catalogue_row(name: str, figures: Figures) -> list[str]:
    """A cell holds NDCG@5 and, where the reviews have dates, neighbour accuracy."""
    shown = [metric for metric in METRICS[:2] if (metric, PLUS) in figures]
    cells = [" / ".join(f"{figures[metric, ranker].mean():.1f}" for metric in shown) for ranker in COLUMNS]
    return [name, " / ".join(str(len(figures[metric, PLUS])) for metric in shown), *cells]


def mean_row(catalogues: list[Figures]) -> list[str]:
    def mean(metric: str, ranker: str) -> str:
        return f"{np.mean([one[metric, ranker].mean() for one in catalogues if (metric, ranker) in one]):.1f}"

    return ["Mean", "", *(" / ".join(mean(metric, ranker) for metric in METRICS[:2]) for ranker in COLUMNS)]


def mean_lead(catalogues: list[Figures], metric: str, ranker: str, rivals: list[str]) -> str:
    """Every catalogue weighs the same. The interval resamples the products within each."""
    random = np.random.default_rng(0)
    leads = []
    for figures in catalogues:
        if (metric, ranker) in figures:
            best = max((figures[metric, rival] for rival in rivals), key=lambda values: values.mean())
            leads.append(figures[metric, ranker] - best)
    resampled = np.mean([random.choice(lead, (RESAMPLES, len(lead))).mean(1) for lead in leads], axis=0)
    low, high = np.quantile(resampled, [0.025, 0.975])
    return f"{np.mean([lead.mean() for lead in leads]):+.1f} ({low:+.1f}, {high:+.1f})"


def with_context(name: str, data: Path, folder: Path) -> Workspace:
    """Steam's context lies in a file of its own."""
    if name != "steam":
        return workspace_of(name, data, folder)
    steam, joined = data / name, folder / "steam-context.parquet"
    with connect() as database:
        reviews, context = (database.read_parquet(str(steam / f"{one}.parquet")) for one in ("reviews", "context"))
        reviews.join(context, "product_id, review_id").order("product_id, review_id").write_parquet(str(joined))
    workspace = workspace_for(folder / "steam-context", [joined], steam / "products.parquet")
    settings_file.save(workspace, {"signals.columns": STEAM_COLUMNS})
    return workspace


def context_rows(name: str, workspace: Workspace, without: Figures) -> list[list[str]]:
    figures = compared(workspace, "context", RANKERS[:2])
    figures |= {(metric, f"{ranker} alone"): values for (metric, ranker), values in without.items()}

    def row(ranker: str) -> list[str]:
        means = " / ".join(f"{figures[metric, ranker].mean():.1f}" for metric in METRICS[:2])
        gains = (mean_lead([figures], metric, ranker, [f"{ranker} alone"]) for metric in METRICS[:2])
        return [name, f"`{ranker}`", means, *gains]

    return list(map(row, RANKERS[:2]))


def agreement_row(kind: str, data: Path, folder: Path, lender: Workspace) -> list[str]:
    """Returns Spearman's correlation of each ranker's scores with the people's, across the file."""
    files = data / "human-scores"
    reviews = files / f"{kind}.parquet"
    people = {row["review_id"]: row["human_score"] for row in pq.read_table(reviews).to_pylist()}
    cells = [kind, str(len(people))]
    for ranker in (PLUS, ZERO, "length"):
        workspace = workspace_for(folder / f"{kind}-{ranker}", [reviews], files / f"{kind}-products.parquet")
        choice = ["--model", str(lender.root)] if ranker == PLUS else ["--set", f"ranker={ranker}"]
        premise(workspace, "rank", *choice)
        with reading(workspace.warehouse) as warehouse:
            ids, scores = zip(*warehouse.execute("SELECT review_id, score FROM top_reviews").fetchall(), strict=True)
        cells.append(f"{spearmanr(scores, [people[review] for review in ids]).statistic:.2f}")
    return cells


def main(data: Path, folder: Path, names: list[str]) -> None:
    options = "--sweep", "plus.network=false", *WITHOUT_CONTEXT
    found = {name: compared(workspace_of(name, data, folder), "benchmark", RANKERS, *options) for name in names}
    catalogues = list(found.values())
    header = ["Catalogue", "Judged products", *(f"`{ranker}`" for ranker in COLUMNS)]
    print_table([header, *(catalogue_row(name, figures) for name, figures in found.items()), mean_row(catalogues)])
    leads = [[name, *(mean_lead(catalogues, metric, *lead) for metric in METRICS)] for name, lead in LEADS.items()]
    print_table([["Mean lead", "NDCG@5", "Neighbour accuracy", "MAP"], *leads])
    rows = [["Catalogue", "Ranker", "With context", "Gain in NDCG@5", "Gain in neighbour accuracy"]]
    for name in filter(found.__contains__, ("steam", LENDER)):
        rows += context_rows(name, with_context(name, data, folder), found[name])
    print_table(rows)
    if LENDER in names:
        lender = workspace_of(LENDER, data, folder)
        premise(lender, "train", "--set", f"ranker={PLUS}", *WITHOUT_CONTEXT)
        agreements = [agreement_row(kind, data, folder, lender) for kind in ("book", "electronics")]
        print_table([["Goods", "Reviews", f"`{PLUS}`", f"`{ZERO}`", "`length`"], *agreements])


if __name__ == "__main__":
    data, folder = (Path(name).absolute() for name in sys.argv[1:3])
    with prefect_api(Workspace(folder / "server")):
        main(data, folder, sys.argv[3:] or list(FILES))
