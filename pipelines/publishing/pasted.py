"""Finds the reviews of a whole catalogue that were pasted under several products."""

from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.display.pasted import LEAST_CHARACTERS, pasted_from
from model.junk.flags import DUPLICATE, Flag
from pipelines.catalogue.catalogue import Catalogue, posted_by
from pipelines.publishing.variants import group_numbers
from pipelines.shards.store import Store
from pipelines.stages.sketches import stored_sketches

COLUMNS = ["product_id", "group_id", "review_id", "text_key", "length", "posted_at"]


def pasted_reviews(catalogue: Catalogue, sketches: Store, as_of: date) -> dict[int, dict[int, Flag]]:
    """Returns the flag of each pasted review, by bucket and by its row there."""
    tables = []
    matrices = []
    for bucket in catalogue.buckets:
        reviews = catalogue.reviews(bucket, COLUMNS)
        reviews = reviews.append_column("row", [np.arange(len(reviews))])
        reviews = reviews.append_column("bucket", [np.full(len(reviews), bucket)])
        reviews = reviews.filter(posted_by(reviews, as_of)).filter(pc.field("length") >= LEAST_CHARACTERS)
        if len(reviews):
            matrices.append(stored_sketches(sketches, bucket, reviews))
            tables.append(reviews.drop_columns(["text_key", "length"]))
    if not tables:
        return {}

    reviews = pa.concat_tables(tables)
    products = group_numbers(reviews)  # Variants may share a text.
    posted = reviews["posted_at"].cast(pa.int64()).to_numpy().astype(float)
    others = pasted_from(np.concatenate(matrices), products, posted, np.bincount(products))
    rows = np.flatnonzero(others >= 0)
    found: dict[int, dict[int, Flag]] = {}
    for review, other in zip(reviews.take(rows).to_pylist(), reviews.take(others[rows]).to_pylist(), strict=True):
        evidence = (
            f"Nearly the same text stands under the product {other['product_id']}, as review {other['review_id']}."
        )
        found.setdefault(review["bucket"], {})[review["row"]] = Flag(DUPLICATE, evidence)
    return found
