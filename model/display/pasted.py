"""Finds reviews that were pasted under several products, by locality-sensitive hashing of their sketches."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from model.display.near_duplicates import likeness

# Shorter reviews are alike by chance: "Great product, fast delivery, would buy again".
LEAST_CHARACTERS = 120
BANDS = 8
LEAST_LIKENESS = 0.7
# Variants of one product share their reviews. A product is taken for a variant if it shares this many of its long ones.
VARIANT_SHARE = 0.3
LEAST_SHARED_BY_VARIANTS = 2
MIXER = np.uint64(0x9E3779B97F4A7C15)


def bands_of(sketches: np.ndarray) -> np.ndarray:
    """Returns [texts, BANDS] hashes. Texts that are nearly the same agree in at least one, almost always."""
    bands = np.tile(np.arange(BANDS, dtype=np.uint64), (len(sketches), 1))
    for column in np.split(sketches, sketches.shape[1] // BANDS, axis=1):
        bands = bands * MIXER + column
    return bands


def pasted_from(sketches: np.ndarray, products: np.ndarray, posted: np.ndarray, long_reviews: np.ndarray) -> np.ndarray:
    """Returns, for each review that was pasted, the row of a like one under another product. For the others, -1.

    The first to be posted is spared, if the dates tell which that is. `posted` is NaN without a date, and
    `long_reviews` holds how many reviews of at least LEAST_CHARACTERS each product has.
    """
    groups = _groups(sketches)
    order = np.lexsort((products, posted, groups))
    order = order[np.bincount(groups)[groups[order]] > 1]
    alike = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    shared = [rows for rows in alike if len(set(products[rows])) > 1]
    sharing = np.zeros(len(long_reviews))
    for rows in shared:
        sharing[np.unique(products[rows])] += 1
    is_variant = sharing >= np.maximum(LEAST_SHARED_BY_VARIANTS, VARIANT_SHARE * long_reviews)

    others = np.full(len(sketches), -1)
    for rows in shared:
        first = rows[0]
        is_elsewhere = products[rows] != products[first]
        second = rows[is_elsewhere][0]
        others[rows[is_elsewhere]] = first
        if not posted[first] < posted[second]:
            others[first] = second
    return np.where(is_variant[products], -1, others)


def _groups(sketches: np.ndarray) -> np.ndarray:
    """Numbers the groups of like texts. Each is compared with the first one that agrees with it in a band."""
    links = []
    for band in bands_of(sketches).T:
        _, firsts, places = np.unique(band, return_index=True, return_inverse=True)
        rows = np.flatnonzero(likeness(sketches, sketches[firsts[places]]) >= LEAST_LIKENESS)
        links.append([rows, firsts[places][rows]])
    rows, firsts = np.concatenate(links, axis=1)
    graph = sparse.coo_array((np.ones(len(rows)), (rows, firsts)), shape=(len(sketches), len(sketches)))
    return connected_components(graph, directed=False)[1]
