"""score: the model's score, or its signals for a last step, for each distinct pair of a review and its product."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa

from model.keys import KEY, fingerprint
from model.rankers.interface import Ranker, finished
from pipelines.catalogue import posted_by, stars_among
from pipelines.engine.runner import Engine
from pipelines.engine.work import Item
from pipelines.features import COLUMNS, WITH_TEXT, Features
from pipelines.models import Model
from pipelines.shards import Part
from pipelines.store import Missing, Store

VERSION = 1


@dataclass(frozen=True)
class Scores:
    """Complete for the reviews of `features.catalogue` that stood on `as_of`."""

    features: Features
    model: Model
    as_of: date
    store: Store
    scored: int  # reviews that were not in the store

    def of(self, bucket: int, reviews: pa.Table) -> pa.ChunkedArray:
        """`reviews` holds whole products, and their `rating`."""
        stored = self.store.lookup(bucket, self.features.score_keys(bucket, reviews))
        if "score" in stored.column_names:
            return stored["score"]
        signals = np.column_stack([column.to_numpy() for column in stored.drop_columns("key").columns])
        ranker = _loaded(self.model)
        return pa.chunked_array([finished(ranker, signals, stars_among(reviews))])


def score_table(features: Features, ranker: Ranker, bucket: int, reviews: pa.Table) -> pa.Table:
    scored = ranker.score(features.examples({bucket: reviews}))
    if not np.isfinite(scored).all():
        raise FloatingPointError("the model gave a score that is not a number")
    columns = {"score": scored} if scored.ndim == 1 else {f"signal {n}": signal for n, signal in enumerate(scored.T)}
    return pa.table({"key": features.score_keys(bucket, reviews), **columns})


def score(engine: Engine, features: Features, model: Model, as_of: date, force: bool = False) -> Scores:
    catalogue = features.catalogue
    name = f"{model.id}-{fingerprint(VERSION, features.fingerprint)}"
    with engine.workspace.lock(f"scores-{name}"):
        store = Store.open(engine.shards / "scores" / name, force)
        items, scored = [], 0
        for bucket in catalogue.buckets:
            missing = Missing(store.keys(bucket, KEY))
            for part in catalogue.review_parts(bucket):
                reviews = catalogue.read(part, [*COLUMNS, "posted_at"])
                standing = np.flatnonzero(posted_by(reviews, as_of).to_numpy(zero_copy_only=False))
                rows = standing[missing.rows(features.score_keys(bucket, reviews.take(standing)))]
                if len(rows):
                    items.append(Item((part, rows), len(rows)))
            scored += missing.rows_seen
        perform = partial(_score_part, features, model, Store(store.folder))
        speed = 1000 if model.kind.learns else 100_000
        parts = engine.run("score", perform, items, "reviews", speed, device="auto" if model.has_network else "cpu")
        return Scores(features, model, as_of, store.commit(parts), scored)


_loaded = lru_cache(maxsize=1)(Model.load)


def _score_part(features: Features, model: Model, store: Store, what: tuple[Part, np.ndarray]) -> Part:
    part, rows = what
    reviews = features.catalogue.read(part, WITH_TEXT).take(rows)
    return store.write(part.bucket, score_table(features, _loaded(model), part.bucket, reviews))
