"""The ranks, pages, flags, quotes and metrics of some whole groups of variants. They depend on no other group."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from model.context.context import CONTEXT_COLUMNS
from model.display.control import ControlSettings
from model.display.settings import DisplaySettings
from model.junk.flags import DUPLICATE, PERSONAL_DATA, Flag
from model.junk.screening import FLAGS
from model.ragged import positions_of
from model.signals.record import Signals
from model.topics.discussion import Discussion
from model.topics.edits import Edit, blocked_passages
from pipelines.catalogue.catalogue import posted_by, product_numbers
from pipelines.matching.checker import Checker, Findings
from pipelines.matching.finishing import finished
from pipelines.publishing import pages as page_building
from pipelines.publishing.mentions import discussion_of, reviews_of
from pipelines.publishing.overrides import Overrides
from pipelines.shards.store import Store
from pipelines.stages.features import WITH_TEXT
from pipelines.stages.score import Scores
from pipelines.stages.sketches import stored_sketches
from pipelines.stages.topics import Topics

# Equal scores stay in this order, by content, so neither votes nor row order can decide.
TIES = [("product_id", "ascending"), ("text_key", "ascending"), ("review_id", "ascending")]
READ = list(dict.fromkeys([*WITH_TEXT, *page_building.COLUMNS, *CONTEXT_COLUMNS, "label", "split"]))
KEPT = [
    *("product_id", "review_id", "rank", "score", "display_rank", "rating"),
    *("group_id", "group_rank", "is_held_back", "is_hidden", "flags"),
]


class PageInputs(NamedTuple):
    """What pages are built from, besides the scores."""

    checker: Checker | None  # Without one, the only flags are those of near-duplicates within a product.
    topics: Topics | None
    sketches: Store
    pasted: pa.Table  # with the columns PASTED
    overrides: Overrides
    display: DisplaySettings
    control: ControlSettings
    edits: Sequence[Edit]


class Ranked(NamedTuple):
    reviews: dict[int, pa.Table]  # by bucket, with the columns READ and KEPT
    signals: dict[int, Signals]  # of those reviews
    findings: dict[int, Findings]  # likewise, if they were checked
    places: pa.Table  # the leading places of the pages
    excerpts: pa.Table
    discussion: Discussion | None  # of those reviews, if there are topics


def rank(scores: Scores, inputs: PageInputs, products_by_bucket: dict[int, pa.Table]) -> Ranked:
    """The tables have product_id and group_id. Each must have a review that had been posted by the scores' date."""
    catalogue = scores.features.catalogue
    tables = {}
    for bucket, products in products_by_bucket.items():
        rows = catalogue.rows_of(bucket, products["product_id"])
        reviews = catalogue.take(bucket, rows, READ)
        tables[bucket] = reviews.filter(posted_by(reviews, scores.as_of)).combine_chunks().sort_by(TIES)
    reviews = pa.concat_tables(tables.values()).combine_chunks()
    products = product_numbers(reviews)
    findings = {bucket: inputs.checker.check(bucket, own) for bucket, own in tables.items()} if inputs.checker else {}
    read = reviews_of(catalogue, inputs.topics, tables, findings)
    discussion = discussion_of(inputs.topics, tables, read) if inputs.topics else None
    builder = page_building.PageBuilder(
        reviews,
        pa.concat_tables(products_by_bucket.values()),
        catalogue.ages(reviews),
        np.concatenate([stored_sketches(inputs.sketches, bucket, own) for bucket, own in tables.items()]),
        page_building.Wording(read, discussion, blocked_passages(read, inputs.edits)),
        inputs.overrides,
        scores.as_of,
        inputs.display,
        inputs.control,
    )
    duplicates = _pasted_among(reviews, inputs.pasted)
    signals = {bucket: scores.signals_of(bucket, own) for bucket, own in tables.items()}
    by_buckets = [finished(scores.ranker, signals[bucket], own, findings.get(bucket)) for bucket, own in tables.items()]
    totals, by_context = map(np.concatenate, zip(*by_buckets, strict=True))
    ends = np.cumsum([len(own) for own in tables.values()])
    flags = {
        start + row: own
        for start, found in zip([0, *ends], findings.values(), strict=False)
        for row, own in found.flags.items()
    }
    pages = builder.pages(totals, by_context, np.isin(np.arange(len(reviews)), [*duplicates, *flags]))

    repeats = np.flatnonzero(pages.originals >= 0)
    originals = reviews.select(["product_id", "review_id"]).take(pages.originals[repeats]).to_pylist()
    for row, original in zip(repeats.tolist(), originals, strict=True):
        is_own = products[row] == products[pages.originals[row]]
        product = "this product" if is_own else f"the variant {original['product_id']}"
        duplicates[row] = Flag(DUPLICATE, f"It says nearly the same as review {original['review_id']} of {product}.")
    flags |= {row: [*flags.get(row, []), flag] for row, flag in duplicates.items()}
    has_details = reviews["personal_data"].is_valid().to_numpy()
    for row, details in zip(np.flatnonzero(has_details).tolist(), reviews["personal_data"].drop_null(), strict=True):
        evidence = f"It held {details}, now masked. The shop's own copy of the text is not."
        flags[row] = [*flags.get(row, []), Flag(PERSONAL_DATA, evidence)]
    flags = {row: own for row, own in flags.items() if not builder.is_allowed[row]}

    ranks = np.empty(len(reviews), np.int64)
    ranks[np.lexsort((-totals, products))] = positions_of(np.bincount(products)) + 1
    columns = {
        "score": pa.array(totals),
        "rank": pa.array(ranks),
        "display_rank": pa.array(pages.display_ranks),
        "group_rank": pa.array(pages.group_ranks),
        "is_held_back": pa.array(pages.is_held_back),
        "is_hidden": pa.array(builder.is_hidden),
        "flags": pa.array(map(flags.get, range(len(reviews))), FLAGS),
    }
    for name, column in columns.items():
        reviews = reviews.append_column(name, column)
    by_bucket = {bucket: reviews[end - len(own) : end] for (bucket, own), end in zip(tables.items(), ends, strict=True)}
    return Ranked(by_bucket, signals, findings, pages.places, pages.excerpts, discussion)


def _pasted_among(reviews: pa.Table, pasted: pa.Table) -> dict[int, Flag]:
    """Returns the flags of the pasted reviews, by their rows."""
    ids = ["product_id", "review_id"]
    found = reviews.select(ids).append_column("row", [np.arange(len(reviews))]).join(pasted, ids, join_type="inner")
    return {one["row"]: Flag(DUPLICATE, one["evidence"]) for one in found.to_pylist()}
