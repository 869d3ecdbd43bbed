"""Plants one long synthetic junk review in each product, ranks the shop, and counts those that reach a top five.

python -m benchmarks.planting DATA FOLDER [CATALOGUE...]

Each shop is made of a catalogue's test products. It is ranked by `length`, by premise-zero without its votes, and by
premise-plus with them. The junk is in the catalogue when the statistics are fitted and the model is trained.
"""

import random
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.catalogues import all_reviews, catalogue_in, premise, print_table, workspace_for, workspace_of
from benchmarks.junk import CHARACTERS, KINDS, Material
from flows.runtime.server import prefect_api
from model.labels import split_of
from pipelines.catalogue.catalogue import Catalogue
from pipelines.warehouse.query import reading
from pipelines.workspace.workspace import Workspace

# Each catalogue, with the one that lends it reviews of other goods.
SHOPS = {
    "steam": "amazon-microwaves",
    "ice-cream": "amazon-2014",
    "clothing": "steam",
    "amazon-2014": "yelp",
    "amazon-india": "drugs",
    "steam-de": "amazon-2007-baby",
}
MOST_PRODUCTS = 48
# In a product with fewer reviews, even the last place is near the top five.
LEAST_REVIEWS = 10
RANKERS = ("length", "premise-zero", "premise-plus")
COLUMNS = ["product_id", "review_id", "title", "text", "rating", "posted_at", "votes", "down_votes"]
PLANTED = "planted "  # The kind of junk follows it in a review's id.
ON_TOP = "SELECT review_id FROM top_reviews WHERE display_rank <= 5"
FLAGGED = "SELECT DISTINCT product_id, review_id FROM review_flags WHERE flag != 'duplicate'"
WELL_VOTED = 4

Review = dict[str, Any]


def planted(catalogue: Catalogue, other_goods: Catalogue, split: str) -> list[Review]:
    """Returns the reviews of some products of the split, with one junk review in each. It is new, and has no votes."""
    products = defaultdict(list)
    for review in all_reviews(catalogue, COLUMNS).to_pylist():
        products[review["product_id"]].append(review)
    draw = random.Random(0)
    eligible = sorted(name for name, own in products.items() if len(own) >= LEAST_REVIEWS and split_of(name) == split)
    texts = all_reviews(other_goods, ["text"])["text"].to_pylist()
    foreign = sorted(text for text in texts if text and CHARACTERS <= len(text) <= 3 * CHARACTERS)
    reviews = []
    for number, product in enumerate(draw.sample(eligible, min(MOST_PRODUCTS, len(eligible)))):
        own = products[product]
        kind = list(KINDS)[number % len(KINDS)]
        text = KINDS[kind](Material(draw, [review["text"] for review in own if review["text"]], foreign))
        newest = max((review["posted_at"] for review in own if review["posted_at"]), default=None)
        junk = {"review_id": PLANTED + kind, "title": "", "text": text, "votes": 0, "down_votes": 0}
        reviews += [*own, draw.choice(own) | junk | {"posted_at": newest}]
    return reviews


def shop_of(name: str, reviews: list[Review], catalogue: Catalogue, folder: Path) -> tuple[Workspace, Path]:
    """Returns the shop's workspace and its file of reviews. Products get new ids, so that they are split afresh."""
    files = folder / f"planted-{name}" / "files"
    files.mkdir(parents=True, exist_ok=True)
    columns = ["product_id", "title", "text"]
    described = pa.concat_tables(catalogue.products(bucket, columns) for bucket in catalogue.buckets).to_pylist()
    products = [{"description": product.pop("text")} | product for product in described]
    unvoted = [review | {"votes": 0, "down_votes": 0} for review in reviews]
    for file, rows in {"products": products, "voted": reviews, "unvoted": unvoted}.items():
        renamed = [row | {"product_id": f"shop {row['product_id']}"} for row in rows]
        pq.write_table(pa.Table.from_pylist(renamed), files / f"{file}.parquet")
    return workspace_for(files.parent, [files / "voted.parquet"], files / "products.parquet", synthetic=True), files


def counted(name: str, data: Path, folder: Path) -> Counter[tuple[str, str]]:
    """Counts what was planted, and by ranker what reached a top five and which well-voted reviews were flagged."""
    catalogue, other_goods = (catalogue_in(workspace_of(one, data, folder)) for one in (name, SHOPS[name]))
    reviews = planted(catalogue, other_goods, "test")
    workspace, files = shop_of(name, reviews, catalogue, folder)
    counts = Counter(("all", review["review_id"]) for review in reviews if review["review_id"].startswith(PLANTED))
    well_voted = {(f"shop {one['product_id']}", one["review_id"]) for one in reviews if one["votes"] >= WELL_VOTED}
    counts["all", "well voted"] = len(well_voted)
    for ranker in RANKERS:
        file = files / ("voted.parquet" if ranker == "premise-plus" else "unvoted.parquet")
        workspace_for(workspace.root, [file], files / "products.parquet", synthetic=True)
        premise(workspace, "rank", "--set", f"ranker={ranker}", "--set", "guards.enabled=false")
        with reading(workspace.warehouse) as warehouse:
            counts.update((ranker, review) for (review,) in warehouse.execute(ON_TOP).fetchall())
            counts[ranker, "well voted"] = len(well_voted.intersection(warehouse.execute(FLAGGED).fetchall()))
    return counts


def main(data: Path, folder: Path, names: list[str]) -> None:
    counts = sum((counted(name, data, folder) for name in names), Counter[tuple[str, str]]())

    def row(label: str, keys: list[str]) -> list[str]:
        total, *found = (sum(counts[who, key] for key in keys) for who in ("all", *RANKERS))
        return [label, f"{total:,}", *(f"{number} ({number / total:.1%})" for number in found)]

    rows = [row(f"In a top five: {kind}", [PLANTED + kind]) for kind in KINDS]
    rows.append(row("In a top five: all junk", [PLANTED + kind for kind in KINDS]))
    rows.append(row(f"Flagged: real reviews with {WELL_VOTED} votes or more", ["well voted"]))
    print_table([["", "Reviews", *(f"`{ranker}`" for ranker in RANKERS)], *rows])


if __name__ == "__main__":
    data, folder = (Path(name).absolute() for name in sys.argv[1:3])
    with prefect_api(Workspace(folder / "server")):
        main(data, folder, sys.argv[3:] or list(SHOPS))
