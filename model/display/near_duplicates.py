"""Reviews that repeat a better one of the same product, by a MinHash sketch of their runs of letters and digits."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.signals.grams import hashed_runs

CHARACTERS = 1000
RUN_BYTES = 6
BIN_BITS = 6
EMPTY = np.iinfo(np.uint16).max
# Every review is compared with its product's best this many distinct ones, so the cost grows with the reviews alone.
LEADERS = 20
DISAGREEING_STARS = 2


def originals_of(
    sketches: np.ndarray, text_keys: np.ndarray, ratings: np.ndarray, products: np.ndarray, least_likeness: float
) -> np.ndarray:
    """Returns the row of the better review that each one repeats, or -1. They are sorted by product, the best first."""
    originals = np.full(len(sketches), -1)
    waiting = np.flatnonzero((sketches != EMPTY).any(1))
    for _ in range(LEADERS):
        leads = np.diff(products[waiting], prepend=-1) != 0
        leader_of = waiting[leads][np.cumsum(leads) - 1]
        leaders = leader_of[~leads]
        waiting = waiting[~leads]
        # One word can turn a verdict round, so a review that disagrees in stars must be the same throughout.
        # A sketch cannot tell that: it is a sample, and of the opening only.
        disagrees = np.abs(ratings[waiting] - ratings[leaders]) >= DISAGREEING_STARS
        alike = likeness(sketches[waiting], sketches[leaders]) >= least_likeness
        alike &= ~disagrees | (text_keys[waiting] == text_keys[leaders])
        originals[waiting[alike]] = leaders[alike]
        waiting = waiting[~alike]
    return originals


def likeness(sketches: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Estimates the Jaccard similarity of the runs of each pair of texts."""
    filled = _bits(sketches != EMPTY) | _bits(others != EMPTY)
    return np.bitwise_count(_bits(sketches == others) & filled) / np.bitwise_count(filled).clip(1)


def _bits(bins: np.ndarray) -> np.ndarray:
    """Packs each sketch's 64 truth values into one number."""
    return np.packbits(bins).view(np.uint64)


def sketches_of(texts: pa.Array) -> np.ndarray:
    """Returns MinHash sketches as [texts, bins].

    A run falls in the bin of its hash's top bits, and each bin keeps its least hash. An empty text fills no bin.
    """
    lowered = pc.utf8_lower(pc.utf8_slice_codeunits(texts, 0, CHARACTERS))
    letters = pc.replace_substring_regex(lowered, r"[\s\pP]+", "")
    rows, hashes = hashed_runs(pa.chunked_array([letters]), RUN_BYTES)
    sketches = np.full((len(texts), 2**BIN_BITS), EMPTY, np.uint16)
    cells = (rows << BIN_BITS) + (hashes >> (32 - BIN_BITS))
    np.minimum.at(sketches.ravel(), cells, (hashes >> 8).astype(np.uint16))
    sketches[pc.binary_length(letters).to_numpy() == 0] = EMPTY
    return sketches
