"""Measures topics, highlights and alerts with default settings.

python -m benchmarks.topics DATA FOLDER [--parts opinions languages aspects summaries alerts bertopic]
"""

import argparse
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.catalogues import FILES, all_reviews, catalogue_in, print_table, workspace_for, workspace_of
from benchmarks.reading.shops import Shop
from benchmarks.topics import alerts
from benchmarks.topics.aspects import aspect_rows, stored_quotes
from benchmarks.topics.corpora import m_absa, reviews_of
from benchmarks.topics.opinions import hu_liu_rows, m_absa_rows, unquoted_labels
from benchmarks.topics.peer import quotes_by_bertopic, seconds_on
from benchmarks.topics.summaries import summary_rows
from flows.runtime.direct_runs import run_directly


@contextmanager
def night(reviews: pa.Table, folder: Path, products: Path | None = None) -> Iterator[duckdb.DuckDBPyConnection]:
    """Opens the warehouse after a night on these reviews. Topics and alerts read no score, so nothing is trained."""
    folder.mkdir(parents=True, exist_ok=True)
    pq.write_table(reviews, folder / "reviews.parquet")
    workspace = workspace_for(folder / "workspace", [folder / "reviews.parquet"], products)
    run_directly("nightly-rank", {"workspace": str(workspace.root), "settings": {"ranker": "premise-zero"}})
    with duckdb.connect(workspace.warehouse, read_only=True) as warehouse:
        yield warehouse


def opinions(data: Path, folder: Path) -> None:
    with night(reviews_of("hu-liu", data), folder) as warehouse:
        print_table(hu_liu_rows(data, warehouse))
        print(unquoted_labels(warehouse), end="\n\n")


def languages(data: Path, folder: Path) -> None:
    """All languages in one shop, and then each in a shop of its own."""
    reviews, spoken = reviews_of("m-absa", data), m_absa(data)["language"]
    with night(reviews, folder) as warehouse:
        header, *rows = m_absa_rows(data, warehouse)
    print_table([header, *rows])
    rows = []
    for language in sorted(spoken.unique().to_pylist()):
        with night(reviews.filter(pc.equal(spoken, language)), folder / language) as warehouse:
            rows += [row for row in m_absa_rows(data, warehouse) if row[0] == language]
    print_table([header, *rows])


def aspects(data: Path, folder: Path) -> None:
    with night(reviews_of("aspects", data), folder) as warehouse:
        print_table(aspect_rows(data, *(stored_quotes(warehouse, name) for name in ("review_topics", "highlights"))))


def summaries(data: Path, folder: Path) -> None:
    with night(reviews_of("summaries", data), folder) as warehouse:
        print_table(summary_rows(data, warehouse))
        print(unquoted_labels(warehouse), end="\n\n")


def planted_alerts(data: Path, folder: Path) -> None:
    found = [["Goods", "Split", "Hazards found", "Defects found"]]
    others = [["Goods", "Dates", "Real reviews with a hazard", "Products with a rise"]]
    for goods, name in alerts.CATALOGUES.items():
        real = all_reviews(catalogue_in(workspace_of(name, data, folder)), alerts.COLUMNS)
        products = data / str(FILES[name][1]) if FILES[name][1] else None
        for dates, reviews in {"real": real, "shuffled": alerts.with_dates_shuffled(real)}.items():
            with night(reviews, folder / goods, products) as warehouse:
                others.append([goods, dates, *alerts.other_alerts(warehouse)])
        # The reader and the topics were fitted without the planted reviews.
        for split in ("dev", "test"):
            with night(alerts.with_planted(real, goods, split), folder / goods, products) as warehouse:
                found.append([goods, split, *alerts.found_cases(warehouse, goods, split)])
    print_table(found)
    print_table(others)


def bertopic(data: Path, folder: Path) -> None:
    """BERTopic has compiled its code, and the encoder is loaded, before either is timed."""
    reviews = reviews_of("aspects", data)
    shop = Shop.of_reviews(reviews, folder / "aspects")
    for is_complete in (False, True):
        print("BERTopic, with its outliers assigned" if is_complete else "BERTopic", end="\n\n")
        print_table(aspect_rows(data, quotes_by_bertopic(reviews, shop, is_complete), {}))
    header = [
        "Reviews",
        "Passages",
        "Our reading, s",
        "Our topics, s",
        "Its encoding, s",
        "BERTopic, s",
        "Ours is faster",
    ]
    print_table(
        [header, *([name, *seconds_on(reviews_of(name, data), folder / name)] for name in ("hu-liu", "summaries"))]
    )


PARTS = {
    part.__name__.removeprefix("planted_"): part
    for part in (opinions, languages, aspects, summaries, planted_alerts, bertopic)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="gets a folder for each part, which is made anew")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()

    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")  # As `premise` runs.
    for name in options.parts:
        shutil.rmtree(options.folder / name, ignore_errors=True)
        PARTS[name](options.data.resolve(), options.folder.resolve() / name)


if __name__ == "__main__":
    main()
