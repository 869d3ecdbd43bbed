"""score: the model's score, or its signals for a last step, for each distinct pair of a review and its product."""

import threading
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa

from model.keys import KEY, fingerprint
from model.rankers.interface import Ranker, finished
from pipelines.catalogue.catalogue import posted_by, stars_among
from pipelines.engine.runner import Engine
from pipelines.engine.staged_files import StagedFiles
from pipelines.engine.work import Item
from pipelines.registry.models import Model
from pipelines.shards.folder import Part, ShardFolder
from pipelines.shards.row_slice import RowSlice, row_slices
from pipelines.shards.store import Store, unstored
from pipelines.stages.features import COLUMNS, WITH_TEXT, Features

VERSION = 1
# Threads share one model.
_ONE_LOAD = threading.Lock()


@dataclass(frozen=True)
class Scores:
    """Complete for the reviews of `features.catalogue` that stood on `as_of`."""

    features: Features
    model: Model
    as_of: date
    store: Store
    anew: np.ndarray  # when each review that was not in the store was posted; NaT without a date

    @property
    def scored(self) -> int:
        return int(np.count_nonzero(~(self.anew.astype("datetime64[D]") > np.datetime64(self.as_of))))

    @property
    def ranker(self) -> Ranker:
        return _loaded(self.model, StagedFiles(self.model.folder))

    def stored(self, bucket: int, keys: pa.Array) -> np.ndarray:
        """What the ranker's `score` gave."""
        stored = self.store.lookup(bucket, keys)
        if "score" in stored.column_names:
            return stored["score"].to_numpy()
        return np.column_stack([column.to_numpy() for column in stored.drop_columns("key").columns])

    def of(self, bucket: int, reviews: pa.Table) -> pa.ChunkedArray:
        """`reviews` holds whole products, and their `rating`."""
        stored = self.stored(bucket, self.features.score_keys(bucket, reviews))
        return pa.chunked_array([stored if stored.ndim == 1 else finished(self.ranker, stored, stars_among(reviews))])


def score_table(features: Features, ranker: Ranker, bucket: int, reviews: pa.Table) -> pa.Table:
    scored = ranker.score(features.examples({bucket: reviews}))
    if not np.isfinite(scored).all():
        raise FloatingPointError("the model gave a score that is not a number")
    columns = {"score": scored} if scored.ndim == 1 else {f"signal {n}": signal for n, signal in enumerate(scored.T)}
    return pa.table({"key": features.score_keys(bucket, reviews), **columns})


def scores_folder(shards: ShardFolder, features: Features, model: Model) -> ShardFolder:
    return shards / "scores" / f"{model.id}-{fingerprint(VERSION, features.fingerprint)}"


def score(engine: Engine, features: Features, model: Model, as_of: date, force: bool = False) -> Scores:
    catalogue, folder = features.catalogue, scores_folder(engine.shards, features, model)
    with engine.workspace.lock(f"scores-{folder.name}"):
        store, items, anew = Store.open(folder, force), [], []
        for bucket in catalogue.buckets:
            reviews = catalogue.reviews(bucket, [*COLUMNS, "posted_at"])
            standing = np.flatnonzero(posted_by(reviews, as_of).to_numpy(zero_copy_only=False))
            rows, repeated = unstored(features.score_keys(bucket, reviews.take(standing)), store.keys(bucket, KEY))
            items += [
                Item(chosen, chosen.rows) for chosen in row_slices(catalogue.review_parts(bucket), standing[rows])
            ]
            anew.append(reviews["posted_at"].to_numpy()[standing[repeated]])
        staged = engine.stage_files(model.id, model.folder, model.scoring_files if items else ())
        perform = partial(_score_rows, features, model, staged, Store(folder))
        speed = 1000 if model.spec.learns else 100_000
        parts = engine.run("score", perform, items, "reviews", speed, device="auto" if model.has_network else "cpu")
        return Scores(features, model, as_of, store.commit(parts, catalogue.id), np.concatenate(anew))


@lru_cache(maxsize=1)
def _load(model: Model, staged: StagedFiles) -> Ranker:
    return replace(model, folder=staged.opened()).load()


def _loaded(model: Model, staged: StagedFiles) -> Ranker:
    with _ONE_LOAD:
        return _load(model, staged)


def _score_rows(features: Features, model: Model, staged: StagedFiles, store: Store, chosen: RowSlice) -> Part:
    reviews = chosen.read(features.catalogue.folder, WITH_TEXT)
    return store.write(chosen.bucket, score_table(features, _loaded(model, staged), chosen.bucket, reviews))
