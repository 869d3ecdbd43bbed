"""Plants a middling and a long synthetic junk review in each product, ranks the shop, and finds where they went.

python -m benchmarks.planting DATA FOLDER [CATALOGUE...] [--split dev] [--rankers premise-zero,length]

Each shop is made of a catalogue's products of one split. Only premise-plus is given the votes. The junk is in the
catalogue when the statistics are fitted and the model is trained.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.catalogues import all_reviews, catalogue_in, premise, print_table, workspace_for, workspace_of
from benchmarks.junk import KINDS, LENGTHS, Material
from model.display.top_set import CRITICAL_BELOW
from model.keys import key_of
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
# In a product with fewer reviews, even the middle of the page is near the first ten.
LEAST_REVIEWS = 30
MOST_REVIEWS = 60
MOST_IN_A_SHOP = 9_000
# Filler names its product, unless the title is longer than anyone would write out.
LONGEST_NAME = 30
COLUMNS = ["product_id", "review_id", "title", "text", "rating", "posted_at", "votes", "down_votes"]
OUTCOMES = """
SELECT
    review_id,
    rating,
    display_rank,
    2 * rank > count(*) OVER (PARTITION BY product_id),
    flagged.review_id IS NOT NULL
FROM top_reviews
LEFT JOIN (
    SELECT DISTINCT product_id, review_id FROM review_flags WHERE flag NOT IN ('duplicate', 'personal_data')
) AS flagged USING (product_id, review_id)
"""

Review = dict[str, Any]


class Outcome(NamedTuple):
    review_id: str
    rating: float | None
    place: int  # on the page
    is_in_lower_half: bool  # by score
    is_flagged: bool


def planted_id(length: str, kind: str) -> str:
    return f"planted:{length}:{kind}"


def _sampled(catalogue: Catalogue, split: str) -> dict[str, list[Review]]:
    """Returns the real reviews of a shop, by product. Hashes choose both, so votes and dates play no part."""
    products = defaultdict(list)
    for review in all_reviews(catalogue, COLUMNS).to_pylist():
        products[review["product_id"]].append(review)
    eligible = [name for name, own in products.items() if len(own) >= LEAST_REVIEWS and split_of(name) == split]
    chosen, size = {}, 0
    for name in sorted(eligible, key=lambda name: key_of(name.encode())):
        own = sorted(products[name], key=lambda review: key_of(review["review_id"].encode()))[:MOST_REVIEWS]
        size += len(own) + len(LENGTHS)
        if size > MOST_IN_A_SHOP:
            break
        chosen[name] = own
    return chosen


def _products(catalogue: Catalogue) -> list[dict[str, Any]]:
    columns = ["product_id", "title", "text"]
    return pa.concat_tables(catalogue.products(bucket, columns) for bucket in catalogue.buckets).to_pylist()


def planted(catalogue: Catalogue, other_goods: Catalogue, split: str) -> list[Review]:
    """Returns reviews of some products of the split, with two junk reviews in each. Those are new and unvoted."""
    products = _sampled(catalogue, split)
    names = {one["product_id"]: one["title"] for one in _products(catalogue)}
    texts = sorted(filter(None, all_reviews(other_goods, ["text"])["text"].to_pylist()))
    foreign = {name: [text for text in texts if len(text) in length.allowed] for name, length in LENGTHS.items()}
    # Each shop has its own order of kinds, or those at the start would be planted more often in all.
    draw = random.Random(" ".join(products))
    kinds = draw.sample(list(KINDS), len(KINDS))
    reviews = []
    for number, (product, own) in enumerate(products.items()):
        reviews += own
        own_texts = [review["text"] for review in own if review["text"]]
        newest = max((review["posted_at"] for review in own if review["posted_at"]), default=None)
        # The gap changes with each round, so that a kind meets every other.
        gap = 1 + number // len(kinds) % (len(kinds) - 1)
        for length, turn in (("middling", number), ("long", number + gap)):
            kind = kinds[turn % len(kinds)]
            material = Material(draw, own_texts, foreign[length], LENGTHS[length])
            if names[product] and len(names[product]) <= LONGEST_NAME:
                material = material._replace(product=names[product])
            junk = {"review_id": planted_id(length, kind), "title": "", "text": KINDS[kind](material)}
            reviews.append(draw.choice(own) | junk | {"posted_at": newest, "votes": 0, "down_votes": 0})
    return reviews


def write_shop(reviews: list[Review], catalogue: Catalogue, files: Path) -> None:
    """Writes products, reviews, and the same without votes. Products get new ids, so that they are split afresh."""
    files.mkdir(parents=True, exist_ok=True)
    reviewed = {review["product_id"] for review in reviews}
    products = [{"description": one.pop("text")} | one for one in _products(catalogue) if one["product_id"] in reviewed]
    unvoted = [review | {"votes": 0, "down_votes": 0} for review in reviews]
    for file, rows in {"products": products, "reviews": reviews, "unvoted": unvoted}.items():
        renamed = [row | {"product_id": f"shop {row['product_id']}"} for row in rows]
        pq.write_table(pa.Table.from_pylist(renamed), files / f"{file}.parquet")


def outcomes_in(workspace: Workspace) -> list[Outcome]:
    with reading(workspace.warehouse) as warehouse:
        return [Outcome(*row) for row in warehouse.execute(OUTCOMES).fetchall()]


def ranked(files: Path, ranker: str) -> list[Outcome]:
    reviews = files / ("reviews.parquet" if ranker == "premise-plus" else "unvoted.parquet")
    workspace = workspace_for(files.parent, [reviews], files / "products.parquet", synthetic=True)
    premise(workspace, "rank", "--set", f"ranker={ranker}", "--set", "guards.enabled=false")
    return outcomes_in(workspace)


def _share(outcomes: list[Outcome], holds: Callable[[Outcome], bool]) -> str:
    found = sum(map(holds, outcomes))
    return f"{found:,} of {len(outcomes):,} ({found / len(outcomes):.2%})" if outcomes else "none to count"


def report(ranker: str, outcomes: list[Outcome]) -> None:
    def junk(length: str, kinds: list[str]) -> list[Outcome]:
        ids = {planted_id(length, kind) for kind in kinds}
        return [one for one in outcomes if one.review_id in ids]

    def flagged(some: list[Outcome]) -> str:
        return _share(some, lambda one: one.is_flagged)

    rows = [
        [f"`{ranker}`", "Middling, in the first ten", "Long, in the first five", "Middling, flagged", "Long, flagged"]
    ]
    for label, kinds in ({kind: [kind] for kind in KINDS} | {"all junk": list(KINDS)}).items():
        middling, long = junk("middling", kinds), junk("long", kinds)
        on_top = _share(middling, lambda one: one.place <= 10), _share(long, lambda one: one.place <= 5)
        rows.append([label, *on_top, flagged(middling), flagged(long)])
    print_table(rows)

    planted_ids = {planted_id(length, kind) for length in LENGTHS for kind in KINDS}
    real = [one for one in outcomes if one.review_id not in planted_ids]
    critical = [one for one in real if one.rating is not None and one.rating < CRITICAL_BELOW]
    low_filler = _share(junk("long", ["filler"]), lambda one: one.is_in_lower_half)
    print_table(
        [
            [f"`{ranker}`", "Reviews"],
            ["Long filler in its product's lower half, by score", low_filler],
            ["Real critical reviews flagged", flagged(critical)],
            ["Real reviews flagged", flagged(real)],
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of the public catalogues")
    parser.add_argument("folder", type=Path, help="where the workspaces are kept")
    parser.add_argument("catalogues", nargs="*", default=list(SHOPS), help=f"default: {' '.join(SHOPS)}")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--rankers", default="premise-zero,premise-plus", help="separated by commas")
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.catalogues if name not in SHOPS]:
        parser.error(f"no shop is made of {', '.join(unknown)}. Choose from {', '.join(SHOPS)}.")
    data, folder = options.data.absolute(), options.folder.absolute()

    outcomes: dict[str, list[Outcome]] = {ranker: [] for ranker in options.rankers.split(",")}
    for name in options.catalogues:
        catalogue, other_goods = (catalogue_in(workspace_of(one, data, folder)) for one in (name, SHOPS[name]))
        files = folder / f"planted-{options.split}-{name}" / "files"
        write_shop(planted(catalogue, other_goods, options.split), catalogue, files)
        for ranker, found in outcomes.items():
            found += ranked(files, ranker)
    for ranker, found in outcomes.items():
        report(ranker, found)


if __name__ == "__main__":
    main()
