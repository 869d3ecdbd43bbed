"""A date's ranks, flags and metrics. They are worked out before the warehouse is locked."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import feather

from model.display.order import DisplaySettings, Pages, pages_of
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
from pipelines.publishing.pasted import pasted_reviews
from pipelines.shards.store import Store
from pipelines.stages.features import COLUMNS
from pipelines.stages.score import Scores
from pipelines.stages.sketches import stored_sketches

# Equal scores stay in this order, by content, so neither votes nor row order can decide.
TIES = [("product_id", "ascending"), ("text_key", "ascending"), ("review_id", "ascending")]
READ = [*COLUMNS, "review_id", "rating", "posted_at", "votes", "down_votes", "label", "split"]
KEPT = ["product_id", "review_id", "rank", "score", "display_rank", "rating", "row", "flags", "match_reasons"]
REASONS = pa.list_(pa.struct({"reason": pa.string(), "contribution": pa.float64(), "evidence": pa.string()}))


class Ranking(NamedTuple):
    files: dict[int, Path]  # by bucket, with the columns KEPT. `row` is the place in the catalogue's bucket
    reviews: int
    flagged: int
    metrics: pa.Table


class _Bucket(NamedTuple):
    reviews: pa.Table  # in the order TIES
    scores: np.ndarray  # from the cheap signals
    sketches: np.ndarray


@dataclass(frozen=True)
class _Orderer:
    """Orders the pages of some whole products, as often as their scores and flags change."""

    reviews: pa.Table
    products: np.ndarray
    ages: np.ndarray
    sketches: np.ndarray
    display: DisplaySettings

    def pages(self, rows: np.ndarray, scores: np.ndarray, is_flagged: np.ndarray) -> Pages:
        """The result follows `rows`, which are those of some whole products."""
        order = np.lexsort((-scores[rows], self.products[rows]))
        ranked = rows[order]
        reviews = self.reviews.select(["rating", "votes", "down_votes"]).take(ranked)
        reviews = reviews.append_column("score", [scores[ranked]])
        products = np.unique(self.products[ranked], return_inverse=True)[1]
        pages = pages_of(reviews, products, self.ages[ranked], self.sketches[ranked], is_flagged[ranked], self.display)
        originals = np.where(pages.originals >= 0, ranked[pages.originals], -1)
        back = np.argsort(order)
        return Pages(pages.ranks[back], originals[back])


def rank(
    scores: Scores, checker: Checker | None, sketches: Store, relevant: int, display: DisplaySettings, folder: Path
) -> Ranking:
    """Without a checker, the only flags are those of near-duplicates within a product."""
    catalogue = scores.features.catalogue
    pasted = pasted_reviews(catalogue, sketches, scores.as_of) if checker else {}

    def read(bucket: int) -> _Bucket | None:
        reviews = catalogue.reviews(bucket, READ)
        reviews = reviews.append_column("row", [np.arange(len(reviews))]).filter(posted_by(reviews, scores.as_of))
        if not len(reviews):
            return None
        reviews = reviews.combine_chunks().sort_by(TIES)
        return _Bucket(reviews, scores.of(bucket, reviews).to_numpy(), stored_sketches(sketches, bucket, reviews))

    files = {}
    metrics = []
    count = flagged = done = 0
    progress = Progress("publish: ranking", "buckets", len(catalogue.buckets))
    for wave in catalogue.waves(threads()):
        with ThreadPoolExecutor(threads()) as pool:
            buckets = {bucket: found for bucket, found in zip(wave, pool.map(read, wave), strict=True) if found}
        ranked = _ranked(buckets, scores, checker, pasted, display) if buckets else None
        for bucket, (reviews, _, _) in buckets.items():
            assert ranked is not None
            own, ranked = ranked[: len(reviews)], ranked[len(reviews) :]
            files[bucket] = folder / f"{bucket}.arrow"
            feather.write_feather(own.select(KEPT), files[bucket])
            metrics.append(product_metrics(own.drop_columns(KEPT[-2:]), scores.model.card.ranker, relevant))
            count += len(own)
            flagged += len(own) - own["flags"].null_count
        done += len(wave)
        progress.reach(done)
    if not files:
        raise UserError(f"Every review was posted after {scores.as_of}. Choose a later date, or check posted_at.")
    return Ranking(files, count, flagged, pa.concat_tables(metrics))


def _ranked(
    buckets: dict[int, _Bucket],
    scores: Scores,
    checker: Checker | None,
    pasted: dict[int, dict[int, Flag]],
    display: DisplaySettings,
) -> pa.Table:
    """Returns the buckets' reviews in the same order, with the columns KEPT."""
    reviews = pa.concat_tables(one.reviews for one in buckets.values()).combine_chunks()
    products = product_numbers(reviews)
    sketches = np.concatenate([one.sketches for one in buckets.values()])
    orderer = _Orderer(reviews, products, scores.features.catalogue.ages(reviews), sketches, display)
    duplicates = _pasted_among(buckets, pasted)
    everyone = np.arange(len(reviews))
    is_pasted = np.isin(everyone, list(duplicates))

    def page_order(rows: np.ndarray, scores: np.ndarray, is_flagged: np.ndarray) -> np.ndarray:
        return orderer.pages(rows, scores, is_flagged | is_pasted).ranks

    weights = scores.ranker.match_weights
    found = Findings(np.concatenate([one.scores for one in buckets.values()]), {}, {})
    if checker:
        tables = {bucket: one.reviews for bucket, one in buckets.items()}
        found = checker.check(tables, found.scores, weights, page_order)
    pages = orderer.pages(everyone, found.scores, is_pasted | np.isin(everyone, list(found.flags)))

    repeats = np.flatnonzero(pages.originals >= 0)
    originals = reviews["review_id"].take(pages.originals[repeats]).to_pylist()
    for row, original in zip(repeats.tolist(), originals, strict=True):
        duplicates[row] = Flag(DUPLICATE, f"It says nearly the same as review {original} of this product.")
    flags = found.flags | {row: [*found.flags.get(row, []), flag] for row, flag in duplicates.items()}
    reasons = {row: match_reasons(match, weights) for row, match in found.matches.items() if weights}

    ranks = np.empty(len(reviews), np.int64)
    ranks[np.lexsort((-found.scores, products))] = positions_of(np.bincount(products)) + 1
    columns = {
        "score": pa.array(found.scores),
        "rank": pa.array(ranks),
        "display_rank": pa.array(pages.ranks),
        "flags": pa.array(map(flags.get, range(len(reviews))), FLAGS),
        "match_reasons": pa.array(map(reasons.get, range(len(reviews))), REASONS),
    }
    for name, column in columns.items():
        reviews = reviews.append_column(name, column)
    return reviews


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
