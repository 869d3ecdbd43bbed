"""The reasons for the scores of each product's first reviews."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from model.explanation.dispatch import reasons_for
from model.explanation.of_matches import match_reasons, without_passages_of
from model.explanation.reasons import Reason, Scored
from model.signals.record import Signals
from model.zero.matching import MatchScorer
from pipelines.catalogue.catalogue import stars_among
from pipelines.matching.checker import Findings
from pipelines.publishing.rank import Ranked
from pipelines.stages.score import Scores

REASONS = pa.schema(
    {
        "product_id": pa.string(),
        "review_id": pa.string(),
        "position": pa.int32(),
        "reason": pa.string(),
        "contribution": pa.float64(),
        "evidence": pa.string(),
    }
)


def reasons(scores: Scores, ranked: Ranked, top: int) -> pa.Table:
    """Returns the reasons of the reviews in the `top` first places."""
    chosen = {}
    signals = []
    matched: list[list[Reason]] = []
    scorer = scores.ranker.match_scorer
    for bucket, reviews in ranked.reviews.items():
        rows = np.flatnonzero(reviews["display_rank"].to_numpy() <= top)
        if len(rows):
            chosen[bucket] = reviews.append_column("mean_stars", [stars_among(reviews)[:, 1]]).take(rows)
            signals.append(Signals(ranked.signals[bucket].names, ranked.signals[bucket].values[rows]))
            if scorer and ranked.findings:
                matched += _of_matches(reviews, rows, ranked.findings[bucket], scorer)
    return _reasons_table(scores, chosen, Signals.concatenate(signals), matched) if chosen else REASONS.empty_table()


def _of_matches(reviews: pa.Table, rows: np.ndarray, findings: Findings, scorer: MatchScorer) -> Iterator[list[Reason]]:
    hidden = defaultdict(set)  # By product, since a stored ranking depends on its own group alone.
    for review in reviews.select(["product_id", "text_key"]).filter(reviews["is_hidden"]).to_pylist():
        hidden[review["product_id"]].add(review["text_key"])
    product_ids, terms = reviews["product_id"].take(rows).to_pylist(), scorer.terms(findings.matches.take(rows))
    for product_id, match, own in zip(product_ids, findings.in_full(rows), terms.tolist(), strict=True):
        yield match_reasons(without_passages_of(hidden[product_id], match), own)


def _reasons_table(
    scores: Scores, reviews_by_bucket: dict[int, pa.Table], signals: Signals, matched: list[list[Reason]]
) -> pa.Table:
    reviews = pa.concat_tables(reviews_by_bucket.values())
    ratings = reviews["rating"].to_numpy()
    means = reviews["mean_stars"].to_numpy()
    is_rated = ~np.isnan(ratings)
    stars = np.column_stack([np.where(is_rated, ratings, means), means]).astype(np.float32)
    scored = Scored(scores.features.examples(reviews_by_bucket), signals, stars, is_rated, reviews)
    ids = reviews.select(["product_id", "review_id"]).to_pylist()
    rows = [
        {**review, "position": position, **reason._asdict()}
        for review, own in zip(ids, reasons_for(scores.ranker, scored, matched), strict=True)
        for position, reason in enumerate(own)
    ]
    return pa.Table.from_pylist(rows, REASONS)
