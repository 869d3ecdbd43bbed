"""The rows that quote the reviews of some whole products: their topics, their alerts, and what may be a highlight."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.alerts.fiction import are_fiction
from model.alerts.harm_words import hazard_names
from model.alerts.rising import rises_of
from model.alerts.safety import are_alerts
from model.topics.discussion import Discussion
from model.topics.highlights import candidates_among

_QUOTE = {"product_id": pa.string(), "review_id": pa.string(), "quote": pa.string()}
_CANDIDATE = dict.fromkeys(("points", "lists", "places"), pa.int64()) | {
    "is_needed": pa.bool_(),
    "credits": pa.float64(),
}
SCHEMAS = {
    "quotes": pa.schema(
        _QUOTE
        | {"topic_id": pa.string(), "label": pa.string(), "polarity": pa.int8()}
        | {"rating": pa.float64(), "reviews_read": pa.int64()}
    ),
    "labels": pa.schema(dict.fromkeys(("product_id", "topic_id", "language", "label"), pa.string())),
    "candidates": pa.schema(_QUOTE | {"topic_id": pa.string()} | _CANDIDATE),
    "safety": pa.schema(_QUOTE | {"label": pa.string()}),
    "rising": pa.schema(_QUOTE | {"label": pa.string(), "chance": pa.float64()}),
    "rises": pa.schema({"product_id": pa.string(), "chance": pa.float64()}),
}


def quotes_of(table: pa.Table, discussion: Discussion | None) -> dict[str, pa.Table]:
    """Returns a table for each of SCHEMAS. `table` holds the ranked reviews."""
    if discussion is None:
        return {name: schema.empty_table() for name, schema in SCHEMAS.items()}
    found = dict([*_of_topics(table, discussion), *_of_alerts(table, discussion)])
    return {name: pa.table(found[name], schema.names).cast(schema) for name, schema in SCHEMAS.items()}


def _of_topics(table: pa.Table, discussion: Discussion) -> Iterator[tuple[str, list[object]]]:
    reviews, names = discussion.reviews, discussion.names
    is_counted = ~table["is_held_back"].to_numpy() & table["personal_data"].is_null().to_numpy()
    said, labels, is_quotable, (products, topics, *translated) = discussion.shown(is_counted)
    quotes = pa.table([*_ids(table, said.reviews), said.quotes, names.of(said.topics)], list("abcd"))
    read = np.bincount(reviews.products, is_counted).astype(int)[said.products]
    yield "quotes", [*quotes.columns, labels, said.polarities, table["rating"].take(said.reviews), read]
    yield "labels", [reviews.ids.take(products), names.of(topics), *translated]

    is_voted_down = pc.greater(table["down_votes"], table["votes"]).fill_null(False).to_numpy()
    rows, *numbers = candidates_among(said, reviews, is_quotable & ~is_voted_down[said.reviews])
    yield "candidates", [*quotes.take(rows).columns, *numbers]


def _of_alerts(table: pa.Table, discussion: Discussion) -> Iterator[tuple[str, list[object]]]:
    """A flag must not keep a hazard from the shop. Copies of one complaint are no rise."""
    reviews = discussion.reviews
    passages = reviews.passages

    def quoting(rows: np.ndarray) -> list[object]:
        return [*_ids(table, passages.owners[rows]), passages.spans.take(rows).texts(reviews.documents)]

    owners = pc.list_parent_indices(discussion.hazards).to_numpy()
    numbers, hazards, scores = (column.to_numpy() for column in discussion.hazards.flatten().flatten())
    is_alert = are_alerts(scores, reviews.ratings[owners]) & ~table["is_hidden"].to_numpy()[owners]
    rows = np.searchsorted(passages.owners, owners) + numbers
    is_alert &= ~are_fiction(passages.spans.take(rows).texts(reviews.documents), owners, reviews)
    yield "safety", [*quoting(rows[is_alert]), pa.array(hazard_names()).take(hazards[is_alert])]

    posted = np.where(table["is_held_back"].to_numpy(), np.datetime64("NaT"), table["posted_at"].to_numpy())
    tested = dict(rises_of(reviews, posted))
    rises = [rise for _, own in tested.values() for rise in own]
    rows = np.concatenate([np.zeros(0, int), *(rise.rows for rise in rises)])
    labels = [rise.label for rise in rises for _ in rise.rows]
    yield "rising", [*quoting(rows), labels, [rise.chance for rise in rises for _ in rise.rows]]
    yield "rises", [reviews.ids.take(np.array(list(tested), int)), [chance for chance, _ in tested.values()]]


def _ids(table: pa.Table, rows: np.ndarray) -> list[pa.ChunkedArray]:
    return table.select(["product_id", "review_id"]).take(rows).columns
