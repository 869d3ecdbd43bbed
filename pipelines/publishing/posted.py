"""How many reviews each product had on a date."""

from datetime import date

import numpy as np
import pyarrow.compute as pc

from pipelines.catalogue.catalogue import Catalogue, posted_by


def posted_counts(catalogue: Catalogue, as_of: date) -> np.ndarray:
    """Returns a number for each row of the index."""
    index = catalogue.index
    counts = index["reviews"].to_numpy().copy()
    for reviews in catalogue.reviews_of_products_after(as_of):
        later = reviews["product_id"].filter(pc.invert(posted_by(reviews, as_of)))
        np.subtract.at(counts, pc.index_in(later, index["product_id"]).to_numpy(), 1)
    return counts
