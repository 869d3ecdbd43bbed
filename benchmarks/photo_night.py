"""A default night with many distinct photos, and a second on which nothing has changed.

python -m benchmarks.photo_night DATA PHOTOS FOLDER [--count 20000] [--pixels 800]

DATA holds the Steam reviews. Their photos are altered copies of the JPEG files under PHOTOS, and have nothing to do
with the texts, so the figures tell of cost alone. 20,000 copies take 2 GB in FOLDER, and serve a later run too.
"""

import argparse
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.photo_copies import WEB_PIXELS, write_copy
from benchmarks.programs import Program
from flows.settings import settings_file
from model.keys import KEY
from pipelines.engine.engine import cores
from pipelines.photos.files import last_seen
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.photo_vectors import photo_store
from pipelines.workspace.database import connect
from pipelines.workspace.workspace import Workspace

COUNT = 20_000
# Few enough that every photo is matched, and so encoded.
PHOTOS_OF_A_REVIEW, REVIEWS_OF_A_PRODUCT = 2, 40
SOME_OF_EACH_PRODUCT = """
    FROM read_parquet($file) WHERE trim(text) <> ''
    QUALIFY row_number() OVER (PARTITION BY product_id ORDER BY hash(review_id)) <= $each
    ORDER BY product_id, review_id LIMIT $reviews
"""


def photo_night_figures(
    data: Path, photos: Path, folder: Path, count: int = COUNT, pixels: int = WEB_PIXELS
) -> dict[str, Any]:
    folder = folder.resolve()
    reviews = _write_reviews(data, photos.resolve(), folder, count, pixels)
    workspace = Workspace(folder / "workspace")
    shutil.rmtree(workspace.root, ignore_errors=True)

    sources = reviews, "--products", (data / "products.parquet").resolve()
    first = Program().run(workspace.root, "rank", *sources, with_memory=True)
    encoded = _photos_encoded(workspace)
    second = Program().run(workspace.root, "rank", with_memory=True)
    files = last_seen(workspace.shard_folder)
    return {
        "distinct_photos": pc.count_distinct(files["key"]).as_py(),
        "photo_gib": round(pc.sum(files["bytes"]).as_py() / 2**30, 2),
        "first_night": first | {"photos_encoded": encoded},
        "unchanged_night": second | {"photos_encoded": _photos_encoded(workspace) - encoded},
    }


def _write_reviews(data: Path, photos: Path, folder: Path, count: int, pixels: int) -> Path:
    originals, wanted = sorted(photos.rglob("*.jpg")), count // PHOTOS_OF_A_REVIEW
    if not originals:
        raise SystemExit(f"{photos} holds no .jpg file. Name a folder of real photos.")
    with connect() as database:
        chosen = {"file": str(data / "reviews.parquet"), "each": REVIEWS_OF_A_PRODUCT, "reviews": wanted}
        reviews = pa.table(database.sql(SOME_OF_EACH_PRODUCT, params=chosen))
    if len(reviews) < wanted:
        raise SystemExit(f"{data} has reviews for only {len(reviews) * PHOTOS_OF_A_REVIEW:,} photos. Lower --count.")

    def copy_of(number: int) -> str:
        copy = folder / f"photos-{pixels}" / str(number // 1000) / f"{number}.jpg"
        if not copy.exists():
            write_copy(originals[number % len(originals)], copy.with_suffix(".part.jpg"), pixels, number).replace(copy)
        return str(copy)

    with ThreadPoolExecutor(cores()) as threads:
        copies = pa.array(threads.map(copy_of, range(wanted * PHOTOS_OF_A_REVIEW)))
    lists = pa.ListArray.from_arrays(range(0, len(copies) + 1, PHOTOS_OF_A_REVIEW), copies)
    pq.write_table(reviews.append_column("photos", lists), folder / "reviews.parquet")
    return folder / "reviews.parquet"


def _photos_encoded(workspace: Workspace) -> int:
    encoder = EncoderSource.of_photos(settings_file.load(workspace).encoders, workspace)
    return len(photo_store(workspace, encoder).keys(0, KEY))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "photos", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--count", type=int, default=COUNT)
    parser.add_argument("--pixels", type=int, default=WEB_PIXELS, help="the longer side of a copy")
    print(json.dumps(photo_night_figures(**vars(parser.parse_args())), indent=2))


if __name__ == "__main__":
    main()
