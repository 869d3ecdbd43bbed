"""Gives the latest ranking of a warehouse from before format 12 its excerpts, as a night without a reader would."""

import duckdb
import numpy as np
import pyarrow as pa

from model.display.points import no_points
from model.excerpts.excerpter import Excerpter
from model.excerpts.worth import unread
from model.progress import Progress
from model.text.documents import documents_of
from model.text.split import split
from model.topics.said import Reviews
from pipelines.sources.values.review_texts import content_of
from pipelines.warehouse.query import run_with
from pipelines.workspace.database import cursor_of
from pipelines.workspace.queries import sql

REVIEWS_AT_ONCE = 10_000


def add_excerpts(warehouse: duckdb.DuckDBPyConnection) -> None:
    progress, done = Progress("excerpts", "reviews"), 0
    with cursor_of(warehouse) as reader:
        for rows in reader.sql(sql("upgrade/quotable_reviews")).to_arrow_reader(REVIEWS_AT_ONCE):
            run_with(warehouse, "upgrade/add_excerpts", made=pa.table(rows).append_column("excerpt", _excerpts(rows)))
            done += len(rows)
            progress.reach(done)


def _excerpts(rows: pa.RecordBatch) -> pa.Array:
    # The first releases stored texts as they came, with their spoilers and personal details.
    content = {name: content_of(rows[name]) for name in ("title", "text")}
    table = pa.table(content | {name: rows[name] for name in ("shown_title", "shown_text")})
    documents, unknown = documents_of(table).cast(pa.large_string()), pa.nulls(1, pa.string())
    passages, ratings = unread(split(documents)), rows["rating"].to_numpy(zero_copy_only=False)
    of_one_product = unknown, unknown, unknown, [None], np.zeros(len(rows), int)
    reviews = Reviews(*of_one_product, documents, rows["language"], ratings, passages)
    count = len(passages.owners)
    return Excerpter(table, reviews, no_points(count), np.zeros(count, bool)).alone().texts
