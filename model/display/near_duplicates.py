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


def near_duplicates(
    sketches: np.ndarray, ratings: np.ndarray, products: np.ndarray, least_likeness: float
) -> np.ndarray:
    """Reviews come by product, the best first. Likeness is the estimated Jaccard share of common runs."""
    repeats = np.zeros(len(sketches), bool)
    waiting = np.flatnonzero((sketches != EMPTY).any(1))
    for _ in range(LEADERS):
        leads = np.diff(products[waiting], prepend=-1) != 0
        leaders, waiting = waiting[leads][np.cumsum(leads) - 1][~leads], waiting[~leads]
        own, other = sketches[waiting], sketches[leaders]
        filled = np.minimum(own, other) != EMPTY
        # One word can turn a verdict round, so a review that disagrees in stars must be the same throughout.
        disagrees = np.abs(ratings[waiting] - ratings[leaders]) >= DISAGREEING_STARS
        least = np.where(disagrees, max(1, least_likeness), least_likeness)
        alike = ((own == other) & filled).sum(1) >= least * filled.sum(1)
        repeats[waiting[alike]] = True
        waiting = waiting[~alike]
    return repeats


def sketches_of(texts: pa.Array) -> np.ndarray:
    """[texts, bins]: a run falls in the bin of its hash's top bits, and a bin keeps its least. No text fills none."""
    lowered = pc.utf8_lower(pc.utf8_slice_codeunits(texts, 0, CHARACTERS))
    letters = pc.replace_substring_regex(lowered, r"[\s\pP]+", "")
    rows, hashes = hashed_runs(pa.chunked_array([letters]), RUN_BYTES)
    sketches = np.full((len(texts), 2**BIN_BITS), EMPTY, np.uint16)
    np.minimum.at(sketches.ravel(), (rows << BIN_BITS) + (hashes >> 32 - BIN_BITS), (hashes >> 8).astype(np.uint16))
    sketches[pc.binary_length(letters).to_numpy() == 0] = EMPTY
    return sketches
