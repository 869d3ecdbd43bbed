"""The public catalogues with votes that the benchmarks read, and how a benchmark runs a command on one."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import pyarrow as pa

from flows.settings import settings_file
from pipelines.catalogue.catalogue import Catalogue
from pipelines.catalogue.ingest import ingest
from pipelines.workspace.workspace import Workspace

IN_OUR_FIELDS = (
    "steam",
    "catalogues/steam-de",
    "catalogues/steam-ru",
    "catalogues/amazon-2007-baby",
    "catalogues/amazon-2007-electronics",
    "catalogues/amazon-india",
    "catalogues/amazon-microwaves",
    "catalogues/amazon-pacifiers",
    "catalogues/sunscreen-ko",
)
# Each catalogue's review files, as a pattern, and its product file. Both are relative to the data folder.
FILES: dict[str, tuple[str, str | None]] = {
    **{Path(name).name: (f"{name}/reviews.parquet", f"{name}/products.parquet") for name in IN_OUR_FIELDS},
    "ice-cream": ("ice-cream/reviews-*.csv.gz", "ice-cream/products.csv"),
    "clothing": ("clothing/reviews.csv.gz", None),
    "amazon-2014": ("amazon-2014/musical-instruments.csv.gz", None),
    "amazon-2018": ("amazon-2018/*_5.json.gz", "amazon-2018/meta_Magazine_Subscriptions.json.gz"),
    "drugs": ("drugs/reviews.csv.gz", None),
    "yelp": ("yelp/reviews.csv.gz", None),
}


def workspace_for(folder: Path, reviews: list[Path], products: Path | None, **sources: Any) -> Workspace:
    """Returns a workspace with default settings that reads these files. What it has computed before is kept."""
    workspace = Workspace(folder)
    sources |= {"reviews": [str(path) for path in reviews], "products": products and str(products)}
    settings_file.create(workspace)
    settings_file.save(workspace, {f"sources.{key}": value for key, value in sources.items()})
    return workspace


def workspace_of(name: str, data: Path, folder: Path) -> Workspace:
    reviews, products = FILES[name]
    return workspace_for(folder / name, sorted(data.glob(reviews)), data / products if products else None)


def catalogue_in(workspace: Workspace) -> Catalogue:
    settings = settings_file.load(workspace)
    return ingest(workspace, settings.sources, settings.shards)


def all_reviews(catalogue: Catalogue, columns: list[str]) -> pa.Table:
    return pa.concat_tables(catalogue.reviews(bucket, columns) for bucket in catalogue.buckets)


def premise(workspace: Workspace, *arguments: str) -> None:
    """Runs a command. Its output goes to standard error, which leaves standard output to the benchmark's tables."""
    program = str(Path(sys.executable).with_name("premise"))
    subprocess.run([program, *arguments, "--workspace", str(workspace.root)], stdout=sys.stderr, check=True)


def print_table(rows: list[list[str]]) -> None:
    """Prints Markdown. The first row is the header."""
    header, *body = rows
    for cells in (header, ["---"] * len(header), *body):
        print(f"| {' | '.join(cells)} |")
    print()
