"""score: a model's signals for each distinct pair of a review and its product."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa

from model.keys import KEY, fingerprint
from model.rankers.interface import SCORE, Ranker
from model.signals.record import Signals
from pipelines.catalogue.catalogue import Catalogue, posted_by
from pipelines.engine.caches import kept
from pipelines.engine.engine import Engine
from pipelines.engine.staged_files import StagedFiles
from pipelines.engine.work import Cost, Item
from pipelines.registry.models import Model
from pipelines.shards.row_slice import pieces_of, row_slices
from pipelines.shards.store import Store, unstored
from pipelines.stages.features import COLUMNS, WITH_TEXT, Features
from pipelines.stages.stage import InUse, Retention, Stage, Task, Work, run_stage
from pipelines.stages.unseen import unseen_reviews
from pipelines.stages.usable_photos import USABLE, Photos

VERSION = 1
SECONDS_TO_LOAD_A_NETWORK = 3


@dataclass(frozen=True)
class Scores:
    """The stored signals of every review of `features.catalogue` that had been posted by `as_of`."""

    features: Features
    model: Model
    as_of: date
    store: Store
    newly_scored: Mapping[date, int]  # how many reviews this run scored, by the day on which they were posted
    model_files: StagedFiles | None = None  # for a worker that may not see the model's folder

    @property
    def scored(self) -> int:
        """How many of the reviews posted by `as_of` this run scored."""
        return sum(count for day, count in self.newly_scored.items() if day <= self.as_of)

    @property
    def ranker(self) -> Ranker:
        return _loaded(self.model, self.model_files or StagedFiles(self.model.folder))

    def for_workers(self, engine: Engine) -> Self:
        files = engine.stage_files(self.model.id, self.model.folder, self.model.scoring_files)
        return replace(self, newly_scored={}, model_files=files)

    def signals_of(self, bucket: int, reviews: pa.Table) -> Signals:
        """The reviews have the columns COLUMNS."""
        columns = self.store.lookup(bucket, self.features.score_keys(bucket, reviews)).drop_columns("key").columns
        return Signals(self.ranker.signal_names, np.column_stack([column.to_numpy() for column in columns]))


@dataclass(frozen=True, kw_only=True)
class Unscored(Work):
    by_day: Counter[date]  # every review that lacks signals, even where several share one row. date.min without a date


@dataclass(frozen=True)
class Score(Stage[Unscored]):
    features: Features
    model: Model
    model_files: StagedFiles
    as_of: date

    name = "score"
    store = "scores"
    unit = "reviews"

    @property
    def fingerprint(self) -> str:
        return f"{self.model.id}-{fingerprint(VERSION, self.features.fingerprint)}"

    @property
    def rows_per_second(self) -> float:
        if self.model.has_network:
            return 1000
        return 4000 if self.model.spec.needs_labels else 100_000

    def cost(self, rows: int) -> Cost:
        return cost_with(self.model, rows / self.rows_per_second)

    def missing(self, store: Store) -> Unscored:
        catalogue = self.features.catalogue
        photos = self.features.photos
        items = []
        inputs: list[str] = []
        by_day: Counter[date] = Counter()
        facts = photos and (photos.usable, photos.max_photos)
        for bucket, names, rows in unseen_reviews(catalogue, store, lambda one, at: one.ids_with_products(at, facts)):
            if not len(rows):
                inputs += names.values()
                continue
            reviews = catalogue.take(bucket, rows, [*COLUMNS, "posted_at"])
            is_posted = posted_by(reviews, self.as_of).to_numpy(zero_copy_only=False)
            has_later = {part for part, _ in pieces_of([*names], rows[~is_posted])}
            inputs += [name for part, name in names.items() if part not in has_later]
            posted = np.flatnonzero(is_posted)
            keys = self.features.score_keys(bucket, reviews.take(posted))
            first_rows, all_rows = unstored(keys, store.keys(bucket, KEY))
            slices = row_slices([*names], rows[posted[first_rows]])
            items += [Item(Task(bucket, chosen), chosen.rows) for chosen in slices]
            days = reviews["posted_at"].take(posted[all_rows]).cast(pa.date32()).fill_null(date.min)
            by_day.update(dict(zip(*(column.to_pylist() for column in days.value_counts().flatten()), strict=True)))
        return Unscored(items=items, covers=catalogue.id, inputs=inputs, by_day=by_day)

    @contextmanager
    def with_staged_files(self, engine: Engine, items: list[Item]) -> Iterator[tuple[Self, list[Item]]]:
        files = engine.stage_files(self.model.id, self.model.folder, self.model.scoring_files if items else ())
        yield replace(self, model_files=files), items

    def read(self, task: Task) -> pa.Table:
        return self.features.catalogue.read_pieces(task.what.pieces, WITH_TEXT)

    def transform(self, task: Task, rows: pa.Table) -> pa.Table:
        return score_table(self.features, _loaded(self.model, self.model_files), task.bucket, rows)

    @classmethod
    def retained(cls, in_use: InUse) -> Iterator[Retention]:
        stored = (in_use.workspace.shard_folder / cls.store).folders()
        for model in in_use.models:
            for name in stored:
                if name.startswith(f"{model.id}-"):
                    yield Retention(name, partial(_live_keys, in_use.catalogue, model))


def score(engine: Engine, features: Features, model: Model, as_of: date, force: bool = False) -> Scores:
    store, work = run_stage(engine, Score(features, model, StagedFiles(model.folder), as_of), force)
    return Scores(features, model, as_of, store, work.by_day)


def score_table(features: Features, ranker: Ranker, bucket: int, reviews: pa.Table) -> pa.Table:
    """Returns the reviews' keys and signals. Several signals are stored by position, and a lone score by name."""
    signals = ranker.signals(features.examples({bucket: reviews}))
    if not np.isfinite(signals.values).all():
        raise FloatingPointError("the model gave a score that is not a number")
    columns = {"key": features.score_keys(bucket, reviews)}
    for number, name in enumerate(signals.names):
        columns[SCORE if name == SCORE else f"signal {number}"] = signals[name]
    return pa.table(columns)


def _live_keys(catalogue: Catalogue, model: Model, bucket: int) -> pa.Array | None:
    """Returns the reviews' keys both with and without photos, since a run may switch photos off.

    Returns None if the model reads photos and those of this catalogue have not been looked at yet.
    """
    if bucket not in catalogue.buckets:
        return pa.array([], KEY)
    views = [Features(catalogue)]
    if model.card.uses_photos and model.photo_settings:
        usable_lists = [name for name in catalogue.folder.sizes() if name.startswith(USABLE)]
        if not usable_lists:
            return None
        for name in usable_lists:
            photos = Photos(None, name, model.photo_settings.max_photos)
            views.append(Features(catalogue, photos=photos))
    reviews = catalogue.reviews(bucket, COLUMNS)
    return pa.concat_arrays([view.score_keys(bucket, reviews) for view in views])


@kept(1)
def _loaded(model: Model, files: StagedFiles) -> Ranker:
    return replace(model, folder=files.opened()).load()


def cost_with(model: Model, seconds: float) -> Cost:
    """Returns the cost of so much work that loads the model."""
    return Cost(seconds, SECONDS_TO_LOAD_A_NETWORK, "auto") if model.has_network else Cost(seconds)
