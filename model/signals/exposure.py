"""How much chance a review had to be voted on. Training lets these columns explain votes; scoring never sees them."""

import numpy as np

from model.ragged import group_means, positions_of


def exposure_of(ages: np.ndarray, products: np.ndarray) -> np.ndarray:
    """Returns [reviews, 7] signals, from the ages in days (NaN without a date) of all the reviews of some products.

    Reviews of one age share a place in the posting order, so that row order and ids say nothing.
    """
    columns = np.zeros((len(ages), 7), np.float32)
    undated = np.isnan(ages)
    columns[:, -1] = undated
    dated = np.flatnonzero(~undated)
    if len(dated):
        dated = dated[np.lexsort((-ages[dated], products[dated]))]
        age = ages[dated]
        product = products[dated]
        sizes = np.bincount(product)
        places = positions_of(sizes)
        since_first = age[np.arange(len(age)) - places] - age
        ties = np.cumsum((places == 0) | (np.diff(age, prepend=np.inf) != 0))
        earlier = group_means(places.astype(float), ties)
        later = sizes[product] - 1 - earlier
        logarithms = np.log1p([earlier, later, age, since_first])
        columns[dated, :-1] = np.column_stack([*logarithms, earlier / sizes[product], age / 1000])
    return columns


def posting_order(exposure: np.ndarray, products: np.ndarray) -> np.ndarray:
    """Returns the rows of the dated reviews, by product and from the oldest on, given what `exposure_of` returned."""
    dated = np.flatnonzero(exposure[:, -1] == 0)
    return dated[np.lexsort((exposure[dated, 0], products[dated]))]
