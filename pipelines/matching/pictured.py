"""The reviews whose photos are matched, and the vectors of those photos."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.encoders.grid import CELLS
from model.keys import KEY
from model.zero.matching import Pictured, chosen_among, match_pictured
from model.zero.photo_match import PhotoMatch
from pipelines.catalogue.catalogue import posted_by
from pipelines.shards.store import Store
from pipelines.stages.features import Features

# Each search of the store goes through all its keys, and each photo takes 100 KB.
PRODUCTS_AT_ONCE = 32


class _Product(NamedTuple):
    photos: list[bytes]
    reviews: dict[int, Pictured]  # those with photos, by their rows

    @property
    def chosen(self) -> list[Pictured]:
        return chosen_among(list(self.reviews.values()))

    @property
    def photos_matched(self) -> set[bytes]:
        return {*self.photos, *(photo for review in self.chosen for photo in review.photos)}


def photos_to_encode(features: Features, as_of: date | None) -> pa.Array:
    """Returns the keys of the photos that are matched when the reviews that were posted by that date are ranked."""
    keys: set[bytes] = set()
    for bucket in features.catalogue.buckets:
        reviews = features.catalogue.pictured_reviews(bucket, ["length", "posted_at"])
        reviews = reviews.filter(posted_by(reviews, as_of)) if as_of else reviews
        keys.update(*(product.photos_matched for product in _by_product(features, bucket, reviews)))
    return pa.array(sorted(keys), KEY)


def photo_matches(features: Features, store: Store, bucket: int, reviews: pa.Table) -> dict[int, PhotoMatch]:
    """The reviews are those of some whole products. Returns the matches by their rows."""
    found: dict[int, PhotoMatch] = {}
    products = _by_product(features, bucket, reviews)
    for start in range(0, len(products), PRODUCTS_AT_ONCE):
        some = products[start : start + PRODUCTS_AT_ONCE]
        vectors = stored_vectors(store, {photo for product in some for photo in product.photos_matched})
        for product in some:
            matches = match_pictured(product.chosen, product.photos, vectors)
            found |= {row: matches[review] for row, review in product.reviews.items() if review in matches}
    return found


def stored_vectors(store: Store, photos: Collection[bytes]) -> dict[bytes, np.ndarray]:
    """Leaves out the photos that could not be encoded."""
    keys = pa.array(photos, KEY)
    keys = keys.filter(pc.is_in(keys, store.keys(0, KEY)))
    if not len(keys):
        return {}
    return {
        key: vectors.values.to_numpy().reshape(1 + CELLS, -1).astype(np.float32)
        for key, vectors in zip(keys.to_pylist(), store.lookup(0, keys)["vectors"], strict=True)
        if vectors.is_valid
    }


def _by_product(features: Features, bucket: int, reviews: pa.Table) -> list[_Product]:
    """Returns the products that have a review with photos."""
    photos = features.photo_keys(reviews)
    rows = np.flatnonzero(pc.list_value_length(photos))
    pictured: dict[str, dict[int, Pictured]] = defaultdict(dict)
    columns = (column.take(rows).to_pylist() for column in (reviews["product_id"], reviews["length"], photos))
    for row, product_id, length, keys in zip(rows.tolist(), *columns, strict=True):
        pictured[product_id][row] = Pictured(length, tuple(keys))
    products = features.catalogue.products_named(bucket, pa.array(pictured, pa.string()), ["photos"])
    return list(map(_Product, features.photo_keys(products).to_pylist(), pictured.values()))
