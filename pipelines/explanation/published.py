"""A product as the latest ranking has it, with the model that ranked it. Nothing is written."""

from dataclasses import dataclass
from typing import Any, Self

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.context.context import CONTEXT_COLUMNS
from model.display.control import CONTROL
from model.encoders.settings import FrozenEncoderSettings
from model.errors import UserError
from model.explanation.points import Point, Usage, points_of
from model.explanation.scorer import Document, Scorer
from model.junk.flags import Flag
from model.signals.stars import stars_of
from model.text.model_tokens import TextSettings
from model.vectors.table import WordVectors
from pipelines.catalogue.snapshots import Catalogues
from pipelines.explanation.matched import ProductMatcher
from pipelines.explanation.photos import PublishedPhotos
from pipelines.explanation.samples import sample_of_descriptions, sample_of_reviews
from pipelines.photos.settings import PhotoSection
from pipelines.registry.models import Model, Models
from pipelines.stages.embed import Reading
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.photo_vectors import photo_store
from pipelines.warehouse.history import PastRun, latest
from pipelines.warehouse.query import no_such_product, reading, rows_of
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
    photos: PublishedPhotos
    flags: dict[str, list[Flag]]  # by review id
    matcher: ProductMatcher | None  # None if the model reads whole texts
    topics: list[str]  # their labels, the commonest first
    quotes: pa.Table  # some of each label
    is_control: bool

    @classmethod
    def read(
        cls, workspace: Workspace, product_id: str, section: PhotoSection, encoders: FrozenEncoderSettings
    ) -> Self:
        with reading(workspace.warehouse) as warehouse:
            run = latest(warehouse)
            found = warehouse.execute(sql("explain/product"), {"product": product_id}).fetchall()
            if not found:
                raise no_such_product(warehouse, product_id)
            chosen = {"product": product_id, "as_of": run.as_of}
            reviews = warehouse.sql(sql("explain/reviews"), params=chosen).to_arrow_table()
            others, descriptions = sample_of_reviews(warehouse), sample_of_descriptions(warehouse)
            flags = _flags(warehouse, product_id)
            topics = [topic["label"] for topic in rows_of(warehouse, "explain/topics", product=product_id)]
            quotes = warehouse.sql(sql("explain/quotes"), params={"product": product_id}).to_arrow_table()
            is_control = run.control_sort is not None and rows_of(warehouse, "explain/arm", **chosen) == [
                {"arm": CONTROL}
            ]
        title, description, addresses = found[0]
        model = Models(workspace).find(run.model_id)
        if model is None:
            raise UserError(f"The model {run.model_id}, which ranked {run.as_of}, is gone. Run `premise rank` first.")
        own = reviews["text"].take(np.arange(0, len(reviews), 1 + len(reviews) // OWN_SAMPLE)).drop_null().to_pylist()
        points = points_of(title, description, Usage(own, others, descriptions))
        all_addresses = (addresses or []) + pc.list_flatten(reviews["photos"]).to_pylist()
        photos = PublishedPhotos.read(workspace, model, section, all_addresses)
        product = Document(title, description, photos.for_model(addresses))
        scorer = _scorer(model)
        matcher = None
        if scorer.statistics:
            catalogue = Catalogues(workspace.shard_folder).current()
            matcher = ProductMatcher(
                scorer.statistics,
                Reading.stored(workspace, model, encoders, run.catalogue_id or ""),
                photo_store(workspace, EncoderSource.of_photos(encoders, workspace))
                if encoders.enabled and photos.usable
                else None,
                catalogue.bucket_with(product_id) if catalogue else 0,
                Document(title, description, photos.for_encoders(addresses)),
                [
                    Document(one["title"], one["text"], photos.for_encoders(one["photos"]))
                    for one in reviews.to_pylist()
                ],
            )
        return cls(
            workspace,
            run,
            model,
            scorer,
            product_id,
            product,
            reviews,
            points,
            photos,
            flags,
            matcher,
            topics,
            quotes,
            is_control,
        )

    @property
    def credits_photos(self) -> bool:
        """Whether a photo of the product can raise a review's score."""
        return bool(self.matcher and self.matcher.photo_vectors) or self.photos.is_read_by_model

    @property
    def hidden(self) -> list[dict[str, Any]]:
        """The reviews that the shop has hidden. Others are still matched with them, but never quote them."""
        return self.reviews.filter(pc.field("is_hidden")).to_pylist()

    def document(self, review: dict[str, Any]) -> Document:
        """Returns the review as the model read it."""
        return Document(review["title"], review["text"], self.photos.for_model(review["photos"]))

    def known_of(self, review_id: str | None) -> pa.Table | None:
        """Returns the row that a review's context is made from. Only the shards have it, and never the warehouse."""
        if review_id is None or self.scorer.ranker.context is None:
            return None
        catalogues = Catalogues(self.workspace.shard_folder)
        if catalogue := catalogues.find(self.run.catalogue_id or "") or catalogues.current():
            bucket = catalogue.bucket_with(self.product_id)
            if len(rows := catalogue.rows_of(bucket, pa.array([self.product_id]))):
                reviews = catalogue.take(bucket, rows, [*CONTEXT_COLUMNS, "review_id"])
                return reviews.filter(pc.field("review_id") == review_id) or None
        return None

    def stars(self, rating: float | None, is_new: bool = False) -> np.ndarray:
        """Returns a review's rating and the product's mean. With `is_new`, the rating also counts in the mean."""
        own = np.nan if rating is None else rating
        ratings = np.append(self.reviews["rating"].to_numpy(), own if is_new else np.nan)
        mean = stars_of(ratings, np.zeros(len(ratings), np.int64))[0, 1]
        return np.array([mean if rating is None else rating, mean], np.float32)


def _scorer(model: Model) -> Scorer:
    model.require_intact()
    text = model.card.recipe.text if model.card.recipe else TextSettings()
    vectors = WordVectors.load(model.vectors.folder) if model.vectors else None
    return Scorer(model.load(), text, vectors, model.statistics.load() if model.statistics else None)


def _flags(warehouse: duckdb.DuckDBPyConnection, product_id: str) -> dict[str, list[Flag]]:
    flags: dict[str, list[Flag]] = {}
    for review_id, *flag in warehouse.execute(sql("explain/flags"), {"product": product_id}).fetchall():
        flags.setdefault(review_id, []).append(Flag(*flag))
    return flags
