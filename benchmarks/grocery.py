"""A constructed task from the Grocery Store Dataset: texts say nothing, and only a photo of the product is helpful.

python -m benchmarks.grocery FOLDER WORKSPACE
premise compare --ranker premise-zero,premise --folds 4 --workspace WORKSPACE

FOLDER holds products.csv, with each product's catalogue photo, and phone/PRODUCT-N.jpg.
"""

import csv
import random
import sys
from pathlib import Path

from flows.settings import settings_file
from model.labels import split_of
from pipelines.workspace.workspace import Workspace

HELPFUL, REVIEWS = 5, 20
FOLDS = 4


def construct(folder: Path, workspace: Workspace) -> None:
    with (folder / "products.csv").open(newline="", encoding="utf-8") as file:
        products = [row["product_id"] for row in csv.DictReader(file)]
    photos = {product: sorted((folder / "phone").glob(f"{product}-[0-9].jpg")) for product in products}
    # A product's wrong photos come from its own fold, so that training has seen no photo of a test product's list.
    fold_of = {product: [split_of(product, fold, FOLDS) for fold in range(FOLDS)].index("test") for product in products}
    draw = random.Random(0)
    workspace.root.mkdir(parents=True, exist_ok=True)
    with (workspace.root / "constructed.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["product_id", "text", "votes", "photos", "category"])
        for product, own in photos.items():
            if len(own) == HELPFUL:
                peers = [other for other in products if other != product and fold_of[other] == fold_of[product]]
                others = [photo for other in peers for photo in photos[other]]
                for photo in own + draw.sample(others, REVIEWS - HELPFUL):
                    writer.writerow([product, "See my photo.", 16 if photo in own else 1, photo, "constructed"])
    sources = {"reviews": ["constructed.csv"], "products": str(folder / "products.csv"), "synthetic": True}
    settings_file.create(workspace)
    settings_file.save(workspace, {f"sources.{key}": value for key, value in sources.items()})


if __name__ == "__main__":
    construct(Path(sys.argv[1]).resolve(), Workspace(sys.argv[2]))
