"""A date's ranks, flags and metrics. They are worked out before the warehouse is locked."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import feather

from model.display.control import ControlSettings
from model.display.settings import DisplaySettings
from model.errors import UserError
from model.explanation.of_matches import match_reasons
from model.junk.flags import DUPLICATE, Flag
from model.junk.screening import FLAGS
from model.metrics.evaluation import product_metrics
from model.progress import Progress
from model.ragged import positions_of
from pipelines.catalogue.catalogue import posted_by, product_numbers
from pipelines.engine.runner import threads
from pipelines.matching.checker import Checker, Findings
from pipelines.publishing import pages as page_building
from pipelines.publishing.mentions import Mentions
from pipelines.publishing.overrides import Overrides
from pipelines.publishing.pasted import pasted_reviews
from pipelines.publishing.quotes import quotes_of
from pipelines.shards.store import Store
from pipelines.stages.features import COLUMNS
from pipelines.stages.score import Scores
from pipelines.stages.sketches import stored_sketches
from pipelines.stages.topics import Topics

# Equal scores stay in this order, by content, so neither votes nor row order can decide.
TIES = [("product_id", "ascending"), ("text_key", "ascending"), ("review_id", "ascending")]
READ = list(dict.fromkeys([*COLUMNS, *page_building.COLUMNS, "label", "split"]))
KEPT = [
    *("product_id", "review_id", "rank", "score", "display_rank", "rating", "row"),
    *("group_id", "group_rank", "is_held_back", "is_hidden", "flags", "match_reasons"),
]
REASONS = pa.list_(pa.struct({"reason": pa.string(), "contribution": pa.float64(), "evidence": pa.string()}))


class Ranking(NamedTuple):
    files: dict[int, Path]  # by bucket, with the columns KEPT. `row` is the place in the catalogue's bucket
    place_files: list[Path]  # the leading places of the pages
    quote_files: list[Path]  # the passages that have a topic
    reviews: int
    flagged: int
    metrics: pa.Table


class PageInputs(NamedTuple):
    """What pages are built from, besides the scores."""

    checker: Checker | None  # Without one, the only flags are those of near-duplicates within a product.
    topics: Topics | None
    sketches: Store
    overrides: Overrides
    display: DisplaySettings
    control: ControlSettings


class _Bucket(NamedTuple):
    reviews: pa.Table  # in the order TIES
    scores: np.ndarray  # from the cheap signals
    sketches: np.ndarray


class _Wave(NamedTuple):
    reviews: pa.Table  # those of the buckets in the same order, with the columns KEPT
    places: pa.Table
    quotes: pa.Table


def rank(scores: Scores, inputs: PageInputs, relevant: int, folder: Path) -> Ranking:
    catalogue = scores.features.catalogue
    sketches = inputs.sketches
    pasted = pasted_reviews(catalogue, sketches, scores.as_of) if inputs.checker else {}

    def read(bucket: int) -> _Bucket | None:
        reviews = catalogue.reviews(bucket, READ)
        reviews = reviews.append_column("row", [np.arange(len(reviews))]).filter(posted_by(reviews, scores.as_of))
        if not len(reviews):
            return None
        reviews = reviews.combine_chunks().sort_by(TIES)
        return _Bucket(reviews, scores.of(bucket, reviews).to_numpy(), stored_sketches(sketches, bucket, reviews))

    files = {}
    place_files: list[Path] = []
    quote_files: list[Path] = []
    metrics = []
    count = flagged = done = 0
    progress = Progress("publish: ranking", "buckets", len(catalogue.buckets))
    for wave in catalogue.waves(threads()):
        with ThreadPoolExecutor(threads()) as pool:
            buckets = {bucket: found for bucket, found in zip(wave, pool.map(read, wave), strict=True) if found}
        done += len(wave)
        if not buckets:
            continue
        ranked, places, quotes = _ranked(buckets, scores, inputs, pasted)
        for name, table, written in (("places", places, place_files), ("quotes", quotes, quote_files)):
            written.append(folder / f"{name}-{done}.arrow")
            feather.write_feather(table, written[-1])
        for bucket, (reviews, _, _) in buckets.items():
            own, ranked = ranked[: len(reviews)], ranked[len(reviews) :]
            files[bucket] = folder / f"{bucket}.arrow"
            feather.write_feather(own.select(KEPT), files[bucket])
            metrics.append(product_metrics(own.drop_columns(KEPT[-2:]), scores.model.card.ranker, relevant))
            count += len(own)
            flagged += len(own) - own["flags"].null_count
        progress.reach(done)
    if not files:
        raise UserError(f"Every review was posted after {scores.as_of}. Choose a later date, or check posted_at.")
    return Ranking(files, place_files, quote_files, count, flagged, pa.concat_tables(metrics))


def _ranked(
    buckets: dict[int, _Bucket], scores: Scores, inputs: PageInputs, pasted: dict[int, dict[int, Flag]]
) -> _Wave:
    catalogue = scores.features.catalogue
    tables = {bucket: one.reviews for bucket, one in buckets.items()}
    reviews = pa.concat_tables(tables.values()).combine_chunks()
    products = product_numbers(reviews)
    mentions = Mentions.of(inputs.topics, tables)
    builder = page_building.PageBuilder(
        reviews,
        pa.concat_tables(catalogue.products(bucket, ["product_id", "group_id"]) for bucket in buckets),
        catalogue.ages(reviews),
        np.concatenate([one.sketches for one in buckets.values()]),
        mentions,
        inputs.overrides,
        scores.as_of,
        inputs.display,
        inputs.control,
    )
    duplicates = _pasted_among(buckets, pasted)
    everyone = np.arange(len(reviews))
    is_pasted = np.isin(everyone, list(duplicates))

    def page_order(scores: np.ndarray, is_flagged: np.ndarray) -> np.ndarray:
        return builder.best_places(scores, is_flagged | is_pasted)

    weights = scores.ranker.match_weights
    found = Findings(np.concatenate([one.scores for one in buckets.values()]), {}, {})
    if inputs.checker:
        found = inputs.checker.check(tables, found.scores, weights, page_order)
    pages = builder.pages(found.scores, is_pasted | np.isin(everyone, list(found.flags)))

    repeats = np.flatnonzero(pages.originals >= 0)
    originals = reviews.select(["product_id", "review_id"]).take(pages.originals[repeats]).to_pylist()
    for row, original in zip(repeats.tolist(), originals, strict=True):
        is_own = products[row] == products[pages.originals[row]]
        product = "this product" if is_own else f"the variant {original['product_id']}"
        duplicates[row] = Flag(DUPLICATE, f"It says nearly the same as review {original['review_id']} of {product}.")
    flags = found.flags | {row: [*found.flags.get(row, []), flag] for row, flag in duplicates.items()}
    flags = {row: own for row, own in flags.items() if not builder.is_allowed[row]}
    reasons = {row: match_reasons(match, weights) for row, match in found.matches.items() if weights}

    ranks = np.empty(len(reviews), np.int64)
    ranks[np.lexsort((-found.scores, products))] = positions_of(np.bincount(products)) + 1
    columns = {
        "score": pa.array(found.scores),
        "rank": pa.array(ranks),
        "display_rank": pa.array(pages.display_ranks),
        "group_rank": pa.array(pages.group_ranks),
        "is_held_back": pa.array(pages.is_held_back),
        "is_hidden": pa.array(builder.is_hidden),
        "flags": pa.array(map(flags.get, range(len(reviews))), FLAGS),
        "match_reasons": pa.array(map(reasons.get, range(len(reviews))), REASONS),
    }
    for name, column in columns.items():
        reviews = reviews.append_column(name, column)
    return _Wave(reviews, pages.places, quotes_of(reviews, mentions, pages.is_held_back))


def _pasted_among(buckets: dict[int, _Bucket], pasted: dict[int, dict[int, Flag]]) -> dict[int, Flag]:
    """Returns the flags of the pasted reviews, by their row counted through the buckets."""
    found = {}
    start = 0
    for bucket, (reviews, _, _) in buckets.items():
        flags = pasted.get(bucket, {})
        rows = reviews["row"].to_numpy()
        for place in np.flatnonzero(np.isin(rows, list(flags))).tolist():
            found[start + place] = flags[rows[place]]
        start += len(reviews)
    return found
