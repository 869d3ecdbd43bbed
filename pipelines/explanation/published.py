"""A product as the latest ranking has it, with the model that ranked it. Nothing is written."""

from dataclasses import dataclass
from typing import Any, Self

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.errors import UserError
from model.explanation.points import Point, Usage, points_of
from model.explanation.scorer import Document, Photo, Scorer
from model.keys import KEY
from model.signals.stars import stars_of
from model.text import TextSettings
from model.vectors.table import WordVectors
from pipelines.photos.files import last_seen
from pipelines.registry.models import Model, Models
from pipelines.shards.store import Store
from pipelines.stages.regions import OK, regions_folder
from pipelines.warehouse.history import PastRun, latest
from pipelines.warehouse.query import reading
from pipelines.workspace.queries import sql
from pipelines.workspace.workspace import Workspace

OWN_SAMPLE = 1000


@dataclass(frozen=True)
class Published:
    workspace: Workspace
    run: PastRun
    model: Model
    scorer: Scorer
    product_id: str
    product: Document
    reviews: pa.Table  # as sql/explain/reviews.sql gives them
    points: list[Point]
    with_photos: bool  # The settings can switch them off for any model.

    @classmethod
    def read(cls, workspace: Workspace, product_id: str, with_photos: bool = True) -> Self:
        with reading(workspace.warehouse) as warehouse:
            run = latest(warehouse)
            found = warehouse.execute(sql("explain/product"), {"product": product_id}).fetchall()
            if not found:
                raise _no_such_product(warehouse, product_id)
            chosen = {"product": product_id, "as_of": run.as_of}
            reviews = warehouse.sql(sql("explain/reviews"), params=chosen).to_arrow_table()
            others, descriptions = warehouse.execute(sql("explain/samples")).fetchall()[0]
        title, description, addresses = found[0]
        model = Models(workspace).find(run.model_id)
        if model is None:
            raise UserError(f"The model {run.model_id}, which ranked {run.as_of}, is gone. Run `premise rank` first.")
        own = reviews["text"].take(np.arange(0, len(reviews), 1 + len(reviews) // OWN_SAMPLE)).drop_null().to_pylist()
        points = points_of(title, description, Usage(own, others or [], descriptions or []))
        product = Document(title, description, _photos(workspace, model, addresses) if with_photos else [])
        return cls(workspace, run, model, _scorer(model), product_id, product, reviews, points, with_photos)

    def document(self, review: dict[str, Any]) -> Document:
        photos = _photos(self.workspace, self.model, review["photos"]) if self.with_photos else []
        return Document(review["title"], review["text"], photos)

    def stars(self, rating: float | None, is_new: bool = False) -> np.ndarray:
        """Returns a review's rating and the product's mean. With `is_new`, the rating also counts in the mean."""
        own = np.nan if rating is None else rating
        ratings = np.append(self.reviews["rating"].to_numpy(), own if is_new else np.nan)
        mean = stars_of(ratings, np.zeros(len(ratings), np.int64))[0, 1]
        return np.array([mean if rating is None else rating, mean], np.float32)


def _no_such_product(warehouse: duckdb.DuckDBPyConnection, product_id: str) -> UserError:
    similar = warehouse.execute(sql("explain/similar_products"), {"product": product_id}).fetchall()
    named = ", ".join(f"{other} ({title})" if title else other for other, title in similar)
    remedy = f"Did you mean {named}?" if similar else 'To list them: premise sql "FROM products"'
    return UserError(f"There is no product with the id {product_id!r}. {remedy}")


def _scorer(model: Model) -> Scorer:
    text = model.card.recipe.text if model.card.recipe else TextSettings()
    return Scorer(model.load(), text, WordVectors.load(model.vectors.folder) if model.vectors else None)


def _photos(workspace: Workspace, model: Model, addresses: list[str] | None) -> list[Photo]:
    """Returns the photos that the model read, with the regions that the night stored."""
    settings = model.photo_settings
    if not addresses or not settings or not model.card.uses_photos:
        return []
    files = last_seen(workspace.shard_folder)
    store = Store.open(regions_folder(workspace.shard_folder, settings))
    files = files.take(pc.index_in(pa.array(addresses[: settings.max_photos]), files["address"]))
    files = files.filter(pc.is_in(files["key"], store.keys(0, KEY)))
    if not len(files):
        return []
    stored = store.lookup(0, files["key"].combine_chunks())
    return [
        Photo(
            row["key"],
            features.values.to_numpy().reshape(len(row["classes"]), -1),
            np.array(row["boxes"]),
            row["classes"],
            path,
        )
        for row, features, path in zip(
            stored.drop_columns("features").to_pylist(), stored["features"], files["path"].to_pylist(), strict=True
        )
        if row["status"] == OK
    ]
