"""Serves training data as windows of whole products, so that memory does not grow with the catalogue."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.context.context import CONTEXT_COLUMNS
from model.errors import UserError
from model.examples import Inputs, Matches, Sample, TrainingData, Window
from model.keys import key_of, seeds_of
from model.labels import UNVOTED, grades_of, votes_of
from model.metrics.evaluation import judged
from model.networks.settings import TrainingSettings
from model.ragged import positions_of
from model.rankers.specs import RankerSpec
from model.signals.exposure import exposure_of
from pipelines.catalogue.catalogue import product_numbers, stars_among
from pipelines.matching.checker import Checker
from pipelines.stages.features import COLUMNS, Features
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
    """Returns the products with labels both below `least` and from it up, in a stable, shuffled order.

    With `unvoted`, reviews without votes count too, and any product whose reviews differ in grade is returned.
    """
    found = []
    for bucket in data_split.catalogue.buckets:
        reviews = data_split.reviews(bucket, split, ["label", "photos"])
        reviews = reviews.filter(_usable(reviews, unvoted))
        ids = reviews["product_id"].combine_chunks().dictionary_encode()
        rows = ids.indices.to_numpy()
        count = len(ids.dictionary)
        grades = grades_of(reviews["label"])
        sizes = np.bincount(rows, minlength=count)
        photos = np.bincount(rows, pc.list_value_length(reviews["photos"]).to_numpy(), count)
        thresholds = np.unique(grades) if unvoted else [least]
        is_judged = np.any([judged(rows, grades, count, grade) for grade in thresholds], axis=0)
        for row in np.flatnonzero(is_judged):
            found.append(Product(bucket, ids.dictionary[row].as_py(), int(sizes[row]), int(photos[row])))
    return sorted(found, key=lambda product: key_of(product.product_id.encode()))


def first_products(products: list[Product], reviews: int) -> list[Product]:
    """Returns as many of the first products as it takes to reach that number of reviews."""
    reviews_before = np.cumsum([0] + [product.reviews for product in products])
    return products[: np.searchsorted(reviews_before, reviews)]


def training_data(
    features: Features,
    data_split: DataSplit,
    spec: RankerSpec,
    settings: TrainingSettings,
    relevant: int,
    checker: Checker | None = None,
    own_columns: Sequence[str] = (),
) -> TrainingData:
    """Selects the train and dev products for a ranker, and groups them into windows that load on demand."""

    def windows(split: str, least: int, most: int | None) -> list[Window]:
        products = judged_products(data_split, split, least, spec.learns_from_unvoted)
        if spec.holds_all_reviews:
            products = [product._replace(reviews=min(product.reviews, MOST_OF_A_PRODUCT)) for product in products]
        if most:
            products = first_products(products, most)
        return _windows(features, checker, data_split, products, split, spec, settings.window_megabytes)

    most = settings.max_reviews if spec.holds_all_reviews else None
    train = windows("train", settings.least_positive(relevant), most)
    dev = windows("dev", relevant, settings.dev_reviews)
    known = known_of_train(data_split, own_columns) if "signals" in spec.tables else None
    return TrainingData(train, dev, _inputs(train), relevant, known)


def known_of_train(data_split: DataSplit, own_columns: Sequence[str]) -> pa.Table | None:
    """Returns what context is learned from. It holds no vote of a dev or test product."""
    catalogue = data_split.catalogue
    if unread := [name for name in own_columns if name.casefold() not in catalogue.contents.own_columns]:
        raise UserError(
            f"The sources were read without the column {unread[0]!r}. Name it in signals.columns with --set."
        )
    if not own_columns and not catalogue.contents.reviewer_key:
        return None
    columns = [*CONTEXT_COLUMNS, "votes", "label"]
    return pa.concat_tables(data_split.reviews(bucket, "train", columns) for bucket in catalogue.buckets)


def _usable(reviews: pa.Table, unvoted: bool) -> np.ndarray:
    """Returns a mask of the reviews that have a split and, unless `unvoted` is set, a vote."""
    return pc.is_valid(reviews["split"]).to_numpy() & (unvoted | (grades_of(reviews["label"]) != UNVOTED))


def _windows(
    features: Features,
    checker: Checker | None,
    data_split: DataSplit,
    products: list[Product],
    split: str,
    spec: RankerSpec,
    megabytes: int,
) -> list[Window]:
    """Groups the products into windows of about `megabytes` each."""
    groups = defaultdict(list)
    filled = 0
    for product in products:
        groups[filled // (megabytes * 2**20)].append(product)
        filled += product.reviews * REVIEW_BYTES
        if features.photos:
            filled += product.photos * PHOTO_BYTES
    listed = list(groups.values())

    # A split that fits in one window is thus read once.
    @lru_cache(maxsize=1)
    def load(number: int) -> Sample:
        chosen, exposure, stars = {}, [], []
        for bucket in sorted({product.bucket for product in listed[number]}):
            ids = [product.product_id for product in listed[number] if product.bucket == bucket]
            reviews = data_split.reviews(bucket, split, [*COLUMNS, *CONTEXT_COLUMNS, "label", "votes", "rating"])
            reviews = reviews.filter(pc.field("product_id").isin(ids))
            rows = np.flatnonzero(_usable(reviews, spec.learns_from_unvoted))
            if spec.holds_all_reviews:
                rows = _thinned(reviews, rows)
            chosen[bucket] = data_split.with_texts(bucket, reviews.take(rows))
            # Both are computed from all of a product's reviews, as they are when a night is ranked.
            exposure.append(exposure_of(features.catalogue.ages(reviews), product_numbers(reviews))[rows])
            stars.append(stars_among(reviews)[rows])
        table = pa.concat_tables(chosen.values())
        grades = grades_of(table["label"])
        votes = votes_of(table["votes"], table["label"])
        matches = Matches.concatenate([checker.check(*one).matches for one in chosen.items()]) if checker else None
        besides = np.concatenate(exposure), np.concatenate(stars), table.select(CONTEXT_COLUMNS), matches
        return Sample(features.examples(chosen), grades, votes, *besides)

    windows = []
    for number, group in enumerate(listed):
        size = sum(product.reviews for product in group)
        windows.append(Window(size, partial(load, number)))
    return windows


def _thinned(reviews: pa.Table, rows: np.ndarray) -> np.ndarray:
    """Keeps at most MOST_OF_A_PRODUCT rows of each product, sampled by a hash of their text.

    Voted reviews are rare in a huge product, so they are kept first.
    """
    products = product_numbers(reviews)[rows]
    unvoted = grades_of(reviews["label"])[rows] == UNVOTED
    order = np.lexsort((seeds_of(reviews["text_key"].take(rows).to_pylist()), unvoted, products))
    return np.sort(rows[order][positions_of(np.bincount(products)) < MOST_OF_A_PRODUCT])


def _inputs(windows: list[Window]) -> Inputs:
    """Finds which inputs the training data has, and the sizes of its word and region vectors."""
    word_size = 1
    region_size = 0
    product_text = product_photos = False
    for window in windows:
        examples = window.load().examples
        word_size = max(word_size, examples.word_vectors.shape[1])
        if len(pc.list_flatten(examples.reviews["photos"])):
            region_size = examples.region_features.shape[1]
        product_text |= len(pc.list_flatten(examples.products["sentences"])) > 0
        product_photos |= len(pc.list_flatten(examples.products["photos"])) > 0
    return Inputs(word_size, region_size, product_text, product_photos)
