"""Swaps grocery photos in among real customers' photos of garments, and counts the reviews flagged as unrelated.

python -m benchmarks.swapped_photos DATA FOLDER

A night matches the photos of at most 48 reviews of a product. One garment has 50, so two go unchecked.
"""

import csv
import random
import sys
from pathlib import Path

from benchmarks.catalogues import premise, print_table, workspace_for
from pipelines.warehouse.query import reading

# One review in this many loses its photos for a grocery photo.
SWAPPED_ONE_IN = 8
UNRELATED = "SELECT review_id FROM review_flags WHERE flag = 'unrelated_photo'"


def main(data: Path, folder: Path) -> None:
    source = data / "customer-photos"
    with (source / "reviews.csv").open(newline="", encoding="utf-8") as file:
        reviews = [review for review in csv.DictReader(file) if review["photos"]]
    draw = random.Random(0)
    swapped = {review["review_id"] for review in draw.sample(reviews, len(reviews) // SWAPPED_ONE_IN)}
    groceries = draw.sample(sorted((data / "grocery-photos" / "phone").glob("*.jpg")), len(swapped))
    for review in reviews:
        own = [source / photo for photo in review["photos"].split(";")]
        review["photos"] = ";".join(map(str, [groceries.pop()] if review["review_id"] in swapped else own))

    workspace = workspace_for(folder, [folder / "swapped.csv"], None, synthetic=True)
    with (folder / "swapped.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(reviews[0]))
        writer.writeheader()
        writer.writerows(reviews)
    premise(workspace, "rank")
    with reading(workspace.warehouse) as warehouse:
        flagged = {review for (review,) in warehouse.execute(UNRELATED).fetchall()}

    # The threshold was chosen on every second garment, from the first on.
    garments = sorted({review["product_id"] for review in reviews})
    rows = [["Garments", "Customers' photos flagged", "Grocery photos flagged"]]
    for name, products in (("Used to choose the threshold", garments[::2]), ("Held out", garments[1::2])):
        ids = {review["review_id"] for review in reviews if review["product_id"] in products}
        rows.append([name, *(f"{len(group & flagged)} of {len(group)}" for group in (ids - swapped, ids & swapped))])
    print_table(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute())
