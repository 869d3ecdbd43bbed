"""The reviews whose photos are matched, and the vectors of those photos."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date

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


def photos_to_encode(features: Features, as_of: date | None) -> pa.Array:
    """Returns the keys of the photos that are matched when the reviews that were posted by that date are ranked."""
    keys: set[bytes] = set()
    for bucket in features.catalogue.buckets if features.photos else []:
        reviews = features.catalogue.pictured_reviews(bucket, ["length", "posted_at"])
        reviews = reviews.filter(posted_by(reviews, as_of)) if as_of else reviews
        for of_product, pictured in _by_product(features, bucket, reviews):
            keys.update(of_product, *(review.photos for review in chosen_among(list(pictured.values()))))
    return pa.array(sorted(keys), KEY)


def photo_matches(features: Features, store: Store, bucket: int, reviews: pa.Table) -> dict[int, PhotoMatch]:
    """The reviews are those of some whole products. Returns the matches by their rows."""
    found: dict[int, PhotoMatch] = {}
    for of_product, pictured in _by_product(features, bucket, reviews):
        chosen = chosen_among(list(pictured.values()))
        vectors = stored_vectors(store, {*of_product, *(photo for review in chosen for photo in review.photos)})
        matches = match_pictured(chosen, of_product, vectors)
        found |= {row: matches[review] for row, review in pictured.items() if review in matches}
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


def _by_product(features: Features, bucket: int, reviews: pa.Table) -> list[tuple[list[bytes], dict[int, Pictured]]]:
    """Returns, for each product that has a review with photos, its own photos and those reviews by their rows."""
    photos = features.photo_keys(reviews)
    rows = np.flatnonzero(pc.list_value_length(photos))
    pictured: dict[str, dict[int, Pictured]] = defaultdict(dict)
    columns = (column.take(rows).to_pylist() for column in (reviews["product_id"], reviews["length"], photos))
    for row, product_id, length, keys in zip(rows.tolist(), *columns, strict=True):
        pictured[product_id][row] = Pictured(length, tuple(keys))
    products = features.catalogue.products_named(bucket, pa.array(pictured, pa.string()), ["photos"])
    return list(zip(features.photo_keys(products).to_pylist(), pictured.values(), strict=True))
