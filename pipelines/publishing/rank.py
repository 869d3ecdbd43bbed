"""A date's ranks and each product's metrics. They are worked out before the warehouse is locked."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import feather

from model.display.order import DisplaySettings, display_ranks
from model.errors import UserError
from model.metrics.evaluation import product_metrics
from model.progress import Progress
from model.ragged import positions_of
from pipelines.catalogue.catalogue import posted_by, product_numbers
from pipelines.engine.runner import threads
from pipelines.shards.store import Store
from pipelines.stages.features import COLUMNS
from pipelines.stages.score import Scores

# Equal scores are ordered by content, so neither votes nor row order can decide.
RANKING = [("product_id", "ascending"), ("score", "descending"), ("text_key", "ascending"), ("review_id", "ascending")]
READ = [*COLUMNS, "review_id", "rating", "posted_at", "votes", "down_votes", "label", "split"]
KEPT = ["product_id", "review_id", "rank", "score", "display_rank", "rating", "row"]


class Ranking(NamedTuple):
    files: dict[int, Path]  # by bucket, with the columns KEPT. `row` is the place in the catalogue's bucket
    reviews: int
    metrics: pa.Table


def rank_table(reviews: pa.Table, sketches: np.ndarray, ages: np.ndarray, display: DisplaySettings) -> pa.Table:
    """Adds rank and display_rank to the reviews of some whole products, which are in the order RANKING."""
    products = product_numbers(reviews)
    reviews = reviews.append_column("rank", pa.array(positions_of(np.bincount(products)) + 1))
    return reviews.append_column("display_rank", pa.array(display_ranks(reviews, products, ages, sketches, display)))


def rank(scores: Scores, sketches: Store, relevant: int, display: DisplaySettings, folder: Path) -> Ranking:
    catalogue = scores.features.catalogue

    def rank_bucket(bucket: int) -> Ranking | None:
        reviews = catalogue.reviews(bucket, READ)
        reviews = reviews.append_column("row", [np.arange(len(reviews))]).filter(posted_by(reviews, scores.as_of))
        if not len(reviews):
            return None
        reviews = reviews.append_column("score", scores.of(bucket, reviews)).combine_chunks().sort_by(RANKING)
        stored = sketches.lookup(bucket, reviews["text_key"].combine_chunks())["sketch"].combine_chunks()
        matrix = np.frombuffer(stored.buffers()[1], "<u2", len(stored) * stored.type.byte_width // 2)
        reviews = rank_table(reviews, matrix.reshape(len(stored), -1), catalogue.ages(reviews), display)
        file = folder / f"{bucket}.arrow"
        feather.write_feather(reviews.select(KEPT), file)
        return Ranking({bucket: file}, len(reviews), product_metrics(reviews, scores.model.card.ranker, relevant))

    found = []
    progress = Progress("publish: ranking", "buckets", len(catalogue.buckets))
    with ThreadPoolExecutor(threads()) as pool:
        for done, ranking in enumerate(pool.map(rank_bucket, catalogue.buckets), 1):
            if ranking:
                found.append(ranking)
            progress.reach(done)
    if not found:
        raise UserError(f"Every review was posted after {scores.as_of}. Choose a later date, or check posted_at.")
    files = {bucket: file for ranking in found for bucket, file in ranking.files.items()}
    return Ranking(files, sum(one.reviews for one in found), pa.concat_tables(one.metrics for one in found))
