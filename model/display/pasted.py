"""Finds reviews that were pasted under several products, by locality-sensitive hashing of their sketches."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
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
# So many sketches stay in the processor's cache.
ROWS_AT_ONCE = 4096


class Copies(NamedTuple):
    originals: np.ndarray  # for each review, the row of a like one under another product that is spared, or -1
    is_shared: np.ndarray  # Marks one review for each text that a product shares with another.


def bands_of(sketches: np.ndarray) -> np.ndarray:
    """Returns [BANDS, texts] hashes. Texts that are nearly the same agree in at least one, almost always."""
    bands = np.zeros((BANDS, len(sketches)), np.uint64)
    for start in range(0, len(sketches), ROWS_AT_ONCE):
        some = bands[:, start : start + ROWS_AT_ONCE]
        for bins in sketches[start : start + ROWS_AT_ONCE].T.reshape(-1, BANDS, some.shape[1]):
            some += bins
            some *= MIXER
    return bands


def copies_among(sketches: np.ndarray, products: np.ndarray, posted: np.ndarray, votes: np.ndarray) -> Copies:
    """A review's result depends only on those that a chain of equal bands leads to, and on their order.

    One copy is always spared, or pasting a review would silence it: the first to be posted, and of those the one with
    the most votes. `posted` is NaN without a date.
    """
    texts = _like_texts(sketches)
    rows = np.flatnonzero(np.bincount(texts)[texts] > 1)
    rows = rows[np.lexsort((-votes[rows], posted[rows], texts[rows]))]
    leads = np.diff(texts[rows], prepend=-1) != 0
    firsts = rows[leads][np.cumsum(leads) - 1]
    is_elsewhere = products[rows] != products[firsts]

    found = Copies(np.full(len(sketches), -1), np.zeros(len(sketches), bool))
    found.originals[rows[is_elsewhere]] = firsts[is_elsewhere]
    shared = np.concatenate([rows[is_elsewhere], firsts[is_elsewhere]])
    found.is_shared[shared[_firsts(products[shared].astype(np.int64) * len(sketches) + texts[shared])]] = True
    return found


def of_variants(products: np.ndarray, is_shared: np.ndarray) -> np.ndarray:
    """Marks the reviews of the products that are taken for variants, among all long reviews of some products."""
    least = np.maximum(LEAST_SHARED_BY_VARIANTS, VARIANT_SHARE * np.bincount(products))
    return (np.bincount(products, is_shared) >= least)[products]


def _like_texts(sketches: np.ndarray) -> np.ndarray:
    """Gives like texts one number."""
    rows, firsts = np.concatenate(list(_links(sketches)), axis=1)
    graph = sparse.coo_array((np.ones(len(rows), bool), (rows, firsts)), shape=(len(sketches),) * 2)
    return connected_components(graph, directed=False)[1]


def _links(sketches: np.ndarray) -> Iterator[np.ndarray]:
    """Yields [2, links] rows. Each text is compared with the first one that agrees with it in a band."""
    compared = [np.arange(len(sketches), dtype=np.int32)]
    for band in bands_of(sketches):
        firsts = _firsts(band)
        rows = np.flatnonzero(np.all([firsts != earlier for earlier in compared], axis=0))
        compared.append(firsts)
        for some in np.array_split(rows, 1 + len(rows) // ROWS_AT_ONCE):
            is_alike = likeness(sketches.take(some, 0), sketches.take(firsts[some], 0)) >= LEAST_LIKENESS
            yield np.array([some, firsts[some]], np.int32)[:, is_alike]


def _firsts(values: np.ndarray) -> np.ndarray:
    """Returns, for each value, the first place at which it stands."""
    return pc.index_in(values, pa.array(values)).to_numpy()
