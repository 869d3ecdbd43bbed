"""Small source files, and reading them the way a run does."""

import csv

import pyarrow as pa

from pipelines.catalogue.catalogue import REJECTS_FILE
from pipelines.catalogue.ingest import ingest
from pipelines.catalogue.settings import ShardSettings
from pipelines.sources.context import ContextReading
from pipelines.sources.settings import SourceSettings


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def ingested(workspace, *reviews, buckets=2, part_rows=4096, products=None, force=False, columns=(), **sources):
    settings = SourceSettings(reviews=[str(path) for path in reviews], products=products and str(products), **sources)
    layout = ShardSettings(buckets=buckets, part_rows=part_rows)
    return ingest(workspace, settings, layout, force, context=ContextReading(wanted=columns))


def rows_of(catalogue, kind="reviews"):
    table = pa.concat_tables(catalogue.read(part) for part in getattr(catalogue.contents, kind))
    return sorted(table.to_pylist(), key=lambda row: (row["product_id"], row.get("review_id")))


def rejects_of(catalogue):
    return [(row["row_number"], row["reason"]) for row in catalogue.folder.read(REJECTS_FILE).to_pylist()]


def values(catalogue, *fields):
    return [tuple(row[field] for field in fields) for row in rows_of(catalogue)]


def saved(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name
