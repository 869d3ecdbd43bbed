"""Measures how well the top five represent a product, beside the order that ranks reviews one by one.

python -m benchmarks.pages DATA FOLDER [CATALOGUE ...]

It also posts each product's best review anew, without votes, in steam-de with 50 times its votes,
and measures the excerpts.
"""

import sys
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks import excerpts
from benchmarks.catalogues import premise, print_table, workspace_for, workspace_of
from benchmarks.topics.corpora import reviews_of
from pipelines.workspace.workspace import Workspace

CATALOGUES = ("ice-cream", "amazon-pacifiers")
ORDERS = {"one by one": "false", "as a set": "true"}
STARS = """
WITH sized AS (SELECT *, count(*) OVER (PARTITION BY product_id) AS size FROM top_reviews QUALIFY size >= 30),
latest AS (
    SELECT product_id, avg(rating) AS stars, avg((rating <= 2)::INTEGER) AS critical
    FROM (FROM sized QUALIFY row_number() OVER (PARTITION BY product_id ORDER BY posted_at DESC, review_id) <= 100)
    GROUP BY product_id
),
shown AS (
    SELECT
        product_id,
        avg(rating) AS shown_stars,
        bool_or(rating <= 2) AS shows_critic,
        arg_min(rating, display_rank) <= 2 AS opens_with_critic,
        median(rank) / max(size) AS depth,
        count_if(down_votes > votes) AS voted_down
    FROM sized
    WHERE display_rank <= 5
    GROUP BY product_id
)
SELECT
    count(*)::VARCHAR,
    format('{:.2f}', avg(abs(shown_stars - stars))),
    format('{} of {}', count_if(shows_critic AND critical >= 0.15), count_if(critical >= 0.15)),
    format('{} of {}', count_if(opens_with_critic AND stars >= 4), count_if(stars >= 4)),
    format('{:.1f}%', 100 * avg(depth)),
    sum(voted_down)::VARCHAR
FROM latest
JOIN shown USING (product_id)
"""
BEST = """
SELECT product_id, review_id FROM top_reviews QUALIFY count(*) OVER (PARTITION BY product_id) >= 30 AND rank = 1
"""
REPOSTED = """
SELECT reviews.* REPLACE (
    if(best.review_id IS NULL, 50 * votes, 0) AS votes,
    if(best.review_id IS NULL, posted_at, $now) AS posted_at
)
FROM read_parquet($file) AS reviews
LEFT JOIN best USING (product_id, review_id)
"""
SHOWN = """
SELECT format('{} of {}', count_if(display_rank <= 5), count(*))
FROM top_reviews
JOIN best USING (product_id, review_id)
"""


def stars_rows(name: str, workspace: Workspace) -> list[list[str]]:
    rows = []
    for order, balanced in ORDERS.items():
        premise(workspace, "rank", "--set", f"display.balanced={balanced}")
        with duckdb.connect(workspace.warehouse, read_only=True) as warehouse:
            rows.append([name, order, *warehouse.execute(STARS).fetchall()[0]])
    return rows


def new_review_rows(data: Path, folder: Path) -> list[list[str]]:
    """The model stays the same, so the reviews that are posted anew keep their scores."""
    source = data / "catalogues/steam-de"
    workspace = workspace_of("steam-de", data, folder)
    premise(workspace, "rank")
    reposted = folder / "steam-de-reposted.parquet"
    with duckdb.connect(workspace.warehouse, read_only=True) as warehouse:
        best = warehouse.sql(BEST).to_arrow_table()
        values = {"file": str(source / "reviews.parquet"), "now": datetime.now(UTC)}
        pq.write_table(warehouse.register("best", best).sql(REPOSTED, params=values).to_arrow_table(), reposted)

    workspace_for(workspace.root, [reposted], source / "products.parquet")
    rows = []
    for order, balanced in ORDERS.items():
        premise(workspace, "rank", "--set", f"display.balanced={balanced}")
        with duckdb.connect(workspace.warehouse, read_only=True) as warehouse:
            rows.append([order, *warehouse.register("best", best).execute(SHOWN).fetchall()[0]])
    return rows


def print_excerpts(data: Path, folder: Path) -> None:
    def ranked(workspace: Workspace) -> duckdb.DuckDBPyConnection:
        premise(workspace, "rank")
        print(f"{workspace.root.name}\n")
        return duckdb.connect(workspace.warehouse, read_only=True)

    def shop_of(name: str, reviews: pa.Table) -> Workspace:
        pq.write_table(reviews, folder / f"{name}.parquet")
        return workspace_for(folder / name, [folder / f"{name}.parquet"], None)

    for name in ("ice-cream", "amazon-microwaves", "steam"):
        with ranked(workspace_of(name, data, folder)) as warehouse:
            print_table(excerpts.coverage_rows(warehouse))
            if name == "steam":
                print_table(excerpts.joke_rows(data, warehouse))
    with ranked(shop_of("summaries", reviews_of("summaries", data))) as warehouse:
        print_table(excerpts.rouge_rows(data, warehouse))
    shuffled = excerpts.shuffled_reviews(data)
    with ranked(shop_of("shuffled", shuffled.select(["product_id", "review_id", "text"]))) as warehouse:
        print_table(excerpts.sentence_rows(shuffled, warehouse))


def main(data: Path, folder: Path, names: list[str]) -> None:
    header = ["Products", "Stars off", "Show a critic", "Open with a critic", "Median rank", "Places voted down"]
    rows = [row for name in names or CATALOGUES for row in stars_rows(name, workspace_of(name, data, folder))]
    print_table([["Catalogue", "Order", *header], *rows])
    if not names:
        print_table([["Order", "New best reviews in the top five"], *new_review_rows(data, folder)])
        print_excerpts(data, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3:])
