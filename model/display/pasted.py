"""Finds reviews that were pasted under several products, by locality-sensitive hashing of their sketches."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from model.display.near_duplicates import likeness
from model.hash_index import HashIndex

# Shorter reviews are alike by chance: "Great product, fast delivery, would buy again".
LEAST_CHARACTERS = 120
BANDS = 8
LEAST_LIKENESS = 0.7
# Variants of one product share their reviews. A product is taken for a variant if it shares this many of its long ones.
VARIANT_SHARE = 0.3
LEAST_SHARED_BY_VARIANTS = 2
MIXER = np.uint64(0x9E3779B97F4A7C15)
# So many sketches stay in the processor's cache.
ROWS_AT_ONCE = 4096


def bands_of(sketches: np.ndarray) -> np.ndarray:
    """Returns [BANDS, texts] hashes. Texts that are nearly the same agree in at least one, almost always."""
    bands = np.zeros((BANDS, len(sketches)), np.uint64)
    for start in range(0, len(sketches), ROWS_AT_ONCE):
        some = bands[:, start : start + ROWS_AT_ONCE]
        for bins in sketches[start : start + ROWS_AT_ONCE].T.reshape(-1, BANDS, some.shape[1]):
            some += bins
            some *= MIXER
    return bands


def pasted_from(
    sketches: np.ndarray,
    products: np.ndarray,
    posted: np.ndarray,
    votes: np.ndarray,
    long_reviews: np.ndarray,
    threads: int = 1,
) -> np.ndarray:
    """Returns, for each review that was pasted, the row of a like one under another product. For the others, -1.

    One copy is always spared, or pasting a review would silence it: the first to be posted, and of those the one with
    the most votes. `posted` is NaN without a date, and `long_reviews` holds how many reviews of at least
    LEAST_CHARACTERS each product has.
    """
    groups = _groups(sketches, threads)
    rows = np.flatnonzero(np.bincount(groups)[groups] > 1)
    rows = rows[np.lexsort((products[rows], -votes[rows], posted[rows], groups[rows]))]
    firsts = _leaders(rows, groups)
    is_elsewhere = products[rows] != products[firsts]
    copies, originals = rows[is_elsewhere], firsts[is_elsewhere]

    others = np.full(len(sketches), -1)
    others[copies] = originals

    shared = np.concatenate([copies, originals])
    pairs = _distinct(groups[shared].astype(np.int64) * len(long_reviews) + products[shared])
    sharing = np.bincount(pairs % len(long_reviews), minlength=len(long_reviews))
    is_variant = sharing >= np.maximum(LEAST_SHARED_BY_VARIANTS, VARIANT_SHARE * long_reviews)
    return np.where(is_variant[products], -1, others)


def _leaders(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The rows of a group lie together. Returns, for each, the first row of its group."""
    leads = np.diff(groups[rows], prepend=-1) != 0
    return rows[leads][np.cumsum(leads) - 1]


def _distinct(values: np.ndarray) -> np.ndarray:
    """For values that are not negative. It sorts, which for millions is far quicker than np.unique's hashing."""
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) != 0]


def _groups(sketches: np.ndarray, threads: int) -> np.ndarray:
    """Numbers the groups of like texts. Each is compared with the first one that agrees with it in a band."""
    count = len(sketches)
    with ThreadPoolExecutor(threads) as pool:
        links = _distinct(np.concatenate(list(pool.map(_links, bands_of(sketches)))))
        rows, firsts = np.divmod(links, count)
        pairs = (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(rows) + 1, ROWS_AT_ONCE))
        found = pool.map(lambda some: likeness(sketches.take(rows[some], 0), sketches.take(firsts[some], 0)), pairs)
        is_alike = np.concatenate(list(found)) >= LEAST_LIKENESS
    graph = sparse.coo_array((np.ones(is_alike.sum()), (rows[is_alike], firsts[is_alike])), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def _links(band: np.ndarray) -> np.ndarray:
    """Links each text to the first with its hash. Returns each pair of rows as one number."""
    rows, firsts = HashIndex.of(band).repeats()
    return rows * len(band) + firsts
