"""Training data as windows of whole products, so that memory does not grow with the catalogue."""

from collections import defaultdict
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.examples import Inputs, Sample, TrainingData, Window
from model.keys import key_of, seeds_of
from model.labels import UNVOTED, grades_of, votes_of
from model.metrics.evaluation import judged
from model.networks.settings import TrainingSettings
from model.ragged import positions_of
from model.rankers.specs import RankerSpec
from model.signals.exposure import exposure_of
from pipelines.catalogue.catalogue import product_numbers, stars_among
from pipelines.stages.features import WITH_TEXT, Features
from pipelines.training.data_split import DataSplit

# Rough peaks while a window is assembled, at the default settings.
REVIEW_BYTES = 4_000
PHOTO_BYTES = 150_000
# For rankers that hold all their reviews. LightGBM refuses a list of 10,000, and one product must not fill the budget.
MOST_OF_A_PRODUCT = 5_000


class Product(NamedTuple):
    bucket: int
    product_id: str
    reviews: int
    photos: int


def judged_products(data_split: DataSplit, split: str, least: int, unvoted: bool = False) -> list[Product]:
    """The products with labels both below `least` and from it up, in a stable, shuffled order.

    With `unvoted`, those reviews count too, and any product whose reviews differ in grade has something to teach.
    """
    found = []
    for bucket in data_split.catalogue.buckets:
        reviews = data_split.reviews(bucket, split, ["label", "photos"])
        reviews = reviews.filter(_usable(reviews, unvoted))
        ids = reviews["product_id"].combine_chunks().dictionary_encode()
        rows, count, grades = ids.indices.to_numpy(), len(ids.dictionary), grades_of(reviews["label"])
        sizes = np.bincount(rows, minlength=count)
        photos = np.bincount(rows, pc.list_value_length(reviews["photos"]).to_numpy(), count)
        thresholds = np.unique(grades) if unvoted else [least]
        for row in np.flatnonzero(np.any([judged(rows, grades, count, grade) for grade in thresholds], axis=0)):
            found.append(Product(bucket, ids.dictionary[row].as_py(), int(sizes[row]), int(photos[row])))
    return sorted(found, key=lambda product: key_of(product.product_id.encode()))


def first_products(products: list[Product], reviews: int) -> list[Product]:
    """As many as it takes to reach that number of reviews."""
    return products[: np.searchsorted(np.cumsum([0] + [product.reviews for product in products]), reviews)]


def training_data(
    features: Features, data_split: DataSplit, spec: RankerSpec, settings: TrainingSettings, relevant: int
) -> TrainingData:
    def windows(split: str, least: int, most: int | None) -> list[Window]:
        products = judged_products(data_split, split, least, spec.learns_from_unvoted)
        if spec.holds_all_reviews:
            products = [product._replace(reviews=min(product.reviews, MOST_OF_A_PRODUCT)) for product in products]
        products = first_products(products, most) if most else products
        return _windows(features, data_split, products, split, spec, settings.window_megabytes)

    most = settings.max_reviews if spec.holds_all_reviews else None
    train = windows("train", settings.least_positive(relevant), most)
    return TrainingData(train, windows("dev", relevant, settings.dev_reviews), _inputs(train), relevant)


def _usable(reviews: pa.Table, unvoted: bool) -> np.ndarray:
    return pc.is_valid(reviews["split"]).to_numpy() & (unvoted | (grades_of(reviews["label"]) != UNVOTED))


def _windows(
    features: Features, data_split: DataSplit, products: list[Product], split: str, spec: RankerSpec, megabytes: int
) -> list[Window]:
    groups = defaultdict(list)
    filled = 0
    for product in products:
        groups[filled // (megabytes * 2**20)].append(product)
        filled += product.reviews * REVIEW_BYTES + (product.photos * PHOTO_BYTES if features.photos else 0)
    listed = list(groups.values())

    # A split that fits in one window is thus read once.
    @lru_cache(maxsize=1)
    def load(number: int) -> Sample:
        chosen, exposure, stars = {}, [], []
        for bucket in sorted({product.bucket for product in listed[number]}):
            ids = [product.product_id for product in listed[number] if product.bucket == bucket]
            reviews = data_split.reviews(bucket, split, [*WITH_TEXT, "label", "votes", "rating", "posted_at"])
            reviews = reviews.filter(pc.field("product_id").isin(ids))
            rows = np.flatnonzero(_usable(reviews, spec.learns_from_unvoted))
            rows = _thinned(reviews, rows) if spec.holds_all_reviews else rows
            chosen[bucket] = reviews.take(rows)
            # From all of a product's reviews, as a night sees them.
            exposure.append(exposure_of(features.catalogue.ages(reviews), product_numbers(reviews))[rows])
            stars.append(stars_among(reviews)[rows])
        table = pa.concat_tables(chosen.values())
        grades, votes = grades_of(table["label"]), votes_of(table["votes"], table["label"])
        return Sample(features.examples(chosen), grades, votes, np.concatenate(exposure), np.concatenate(stars))

    return [Window(sum(p.reviews for p in group), partial(load, n)) for n, group in enumerate(listed)]


def _thinned(reviews: pa.Table, rows: np.ndarray) -> np.ndarray:
    """Of a huge product, a sample drawn by content. Voted reviews are rare there, so they come first."""
    products, unvoted = product_numbers(reviews)[rows], grades_of(reviews["label"])[rows] == UNVOTED
    order = np.lexsort((seeds_of(reviews["text_key"].take(rows).to_pylist()), unvoted, products))
    return np.sort(rows[order][positions_of(np.bincount(products)) < MOST_OF_A_PRODUCT])


def _inputs(windows: list[Window]) -> Inputs:
    word_size, region_size = 1, 0
    product_text = product_photos = False
    for window in windows:
        examples = window.load().examples
        word_size = max(word_size, examples.word_vectors.shape[1])
        if len(pc.list_flatten(examples.reviews["photos"])):
            region_size = examples.region_features.shape[1]
        product_text |= len(pc.list_flatten(examples.products["sentences"])) > 0
        product_photos |= len(pc.list_flatten(examples.products["photos"])) > 0
    return Inputs(word_size, region_size, product_text, product_photos)
