"""`premise inspect`: how files would be read. It trains nothing and changes nothing."""

import json
import shlex
import tempfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from flows.cli.printing import print_table, printable
from flows.runtime.passwords import password_for_command
from flows.settings import settings_file
from flows.settings.new_sources import source_changes
from model.context.settings import MOST_COLUMNS
from model.labels import SPLITS, TOP_LABEL, UNVOTED, grades_of
from pipelines.catalogue.catalogue import Catalogue
from pipelines.catalogue.ingest import ingest
from pipelines.sources.context import ContextReading
from pipelines.training.data_split import DataSplit
from pipelines.training.windows import judged_products
from pipelines.workspace.workspace import Workspace

SHOWN_ROWS = 5
SHOWN_CHARACTERS = 60
SHOWN_FIELDS = ["product_id", "review_id", "title", "text", "rating", "posted_at", "votes", "down_votes"]
GRADES = ("none", "1", "2 to 3", "4 to 7", "8 to 15", "16 or more")


def inspect(workspace: Workspace, sources: Mapping[str, Any], overrides: dict[str, Any]) -> None:
    """Ingests the sources into a temporary workspace, and prints their mapping, first rows and votes."""
    settings = settings_file.load_as_it_is(workspace, source_changes(workspace, sources) | overrides)
    password = password_for_command(workspace, settings.sources.password_block)
    with tempfile.TemporaryDirectory(prefix="premise-inspect-") as folder:
        context = ContextReading(wanted=settings.signals.columns, suggests=True)
        catalogue = ingest(
            Workspace(folder),
            settings.sources,
            settings.shards,
            base=workspace.root,
            password=password,
            context=context,
        )
        contents = catalogue.contents
        for line in (*contents.notes, *(f"Warning: {warning}" for warning in contents.warnings + contents.id_warnings)):
            print(printable(line))
        print(", ".join(f"{name} {count:,}" for name, count in contents.counts.items()))
        if likely := list(dict.fromkeys(name for file in contents.review_files for name in file.likely_signals)):
            setting = shlex.quote(f"signals.columns={json.dumps(likely[:MOST_COLUMNS], ensure_ascii=False)}")
            print(printable(f"The ranker could also learn from these columns: --set {setting}"))
        print()
        print_table(SHOWN_FIELDS, _some_rows(catalogue))
        print()
        print_table(["votes", "label", "reviews"], _spread_of_votes(catalogue))
        relevant = settings.labels.relevant
        judged = {split: len(judged_products(DataSplit(catalogue), split, relevant)) for split in SPLITS}
    print(
        f"\n{sum(judged.values()):,} products could be judged "
        f"({', '.join(f'{count:,} {split}' for split, count in judged.items())}): "
        f"they have both a review with {2**relevant} or more votes and a voted one with fewer."
    )


def _some_rows(catalogue: Catalogue) -> list[list[Any]]:
    rows: list[dict[str, Any]] = []
    for part in catalogue.contents.reviews[:SHOWN_ROWS]:
        rows += catalogue.read(part, SHOWN_FIELDS).slice(0, SHOWN_ROWS - len(rows)).to_pylist()
    shortened = []
    for row in rows:
        shortened.append([value[:SHOWN_CHARACTERS] if isinstance(value, str) else value for value in row.values()])
    return shortened


def _spread_of_votes(catalogue: Catalogue) -> list[list[Any]]:
    counts = np.zeros(len(GRADES), np.int64)
    for part in catalogue.contents.reviews:
        grades = grades_of(catalogue.read(part, ["label"])["label"])
        counts += np.bincount(grades - UNVOTED, minlength=len(GRADES))
    labels = [None, *range(TOP_LABEL + 1)]
    return [[votes, label, f"{count:,}"] for votes, label, count in zip(GRADES, labels, counts, strict=True)]
