"""Training data as windows of whole products, so that memory does not grow with the catalogue."""

from collections import defaultdict
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.examples import Examples, Inputs, TrainingData, Window
from model.keys import key_of
from model.labels import grades_of
from model.metrics.evaluation import judged
from model.premise.settings import TrainingSettings
from pipelines.catalogue import Catalogue
from pipelines.features import COLUMNS, Features

# Rough peaks while a window is assembled, at the default settings.
REVIEW_BYTES = 4_000
PHOTO_BYTES = 150_000


class Product(NamedTuple):
    bucket: int
    product_id: str
    reviews: int
    photos: int


def judged_products(catalogue: Catalogue, split: str, least: int) -> list[Product]:
    """The products with labels both below `least` and from it up, in a stable, shuffled order."""
    found = []
    for bucket in catalogue.buckets:
        reviews = _labelled(catalogue, bucket, split)
        ids = reviews["product_id"].combine_chunks().dictionary_encode()
        rows, count = ids.indices.to_numpy(), len(ids.dictionary)
        sizes = np.bincount(rows, minlength=count)
        photos = np.bincount(rows, pc.list_value_length(reviews["photos"]).to_numpy(), count)
        for row in np.flatnonzero(judged(rows, grades_of(reviews["label"]), count, least)):
            found.append(Product(bucket, ids.dictionary[row].as_py(), int(sizes[row]), int(photos[row])))
    return sorted(found, key=lambda product: key_of(product.product_id.encode()))


def training_data(features: Features, settings: TrainingSettings, relevant: int) -> TrainingData:
    train = judged_products(features.catalogue, "train", settings.least_positive(relevant))
    dev = judged_products(features.catalogue, "dev", relevant)
    before = np.cumsum([0] + [product.reviews for product in dev])
    dev = dev[: np.searchsorted(before, settings.dev_reviews)]
    windows = _windows(features, train, "train", settings.window_megabytes)
    return TrainingData(windows, _windows(features, dev, "dev", settings.window_megabytes), _inputs(windows), relevant)


def _labelled(catalogue: Catalogue, bucket: int, split: str) -> pa.Table:
    reviews = catalogue.reviews(bucket, [*COLUMNS, "split", "label"])
    return reviews.filter((pc.field("split") == split) & pc.field("label").is_valid())


def _windows(features: Features, products: list[Product], split: str, megabytes: int) -> list[Window]:
    groups = defaultdict(list)
    filled = 0
    for product in products:
        groups[filled // (megabytes * 2**20)].append(product)
        filled += product.reviews * REVIEW_BYTES + (product.photos * PHOTO_BYTES if features.photos else 0)
    listed = list(groups.values())

    # A split that fits in one window is thus read once.
    @lru_cache(maxsize=1)
    def load(number: int) -> tuple[Examples, np.ndarray]:
        reviews = {}
        for bucket in sorted({product.bucket for product in listed[number]}):
            ids = [product.product_id for product in listed[number] if product.bucket == bucket]
            reviews[bucket] = _labelled(features.catalogue, bucket, split).filter(pc.field("product_id").isin(ids))
        return features.examples(reviews), grades_of(pa.concat_tables(reviews.values())["label"])

    return [Window(sum(p.reviews for p in group), partial(load, n)) for n, group in enumerate(listed)]


def _inputs(windows: list[Window]) -> Inputs:
    word_size, region_size = 1, 0
    product_text = product_photos = False
    for window in windows:
        examples = window.load()[0]
        word_size = max(word_size, examples.word_vectors.shape[1])
        if len(pc.list_flatten(examples.reviews["photos"])):
            region_size = examples.region_features.shape[1]
        product_text |= len(pc.list_flatten(examples.products["sentences"])) > 0
        product_photos |= len(pc.list_flatten(examples.products["photos"])) > 0
    return Inputs(word_size, region_size, product_text, product_photos)
