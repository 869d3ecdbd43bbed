"""Finds scrambled text: the catalogue's own words, in an order in which its reviewers do not put them."""

import numpy as np

from model.junk.statistics import Statistics, runs_of
from model.ragged import owners_of

SMOOTHING = 0.5
# A pair tells something if it would occur this often by chance. Pairs of another language tell nothing.
LEAST_BY_CHANCE = 0.05
LEAST_TELLING_PAIRS = 32
# In written text the telling pairs are e to the power of about 1 times as common as by chance.
MOST_MEAN_EVIDENCE = 0.0


def are_scrambled(words: np.ndarray, sizes: np.ndarray, statistics: Statistics) -> np.ndarray:
    """`words` holds the hashes of some texts' words, end to end, and `sizes` says how many each text has."""
    owners, uses = owners_of(sizes), statistics.uses_of_words(words).astype(float)
    by_chance = uses[:-1] * uses[1:] / max(1, statistics.tokens)
    telling = np.flatnonzero((by_chance >= LEAST_BY_CHANCE) & (owners[:-1] == owners[1:]))
    # Less one, since the text itself may have been counted.
    observed = np.maximum(statistics.uses_of_pairs(runs_of(words, 2)[telling]) - 1, 0)
    # The log of how much more often a pair of neighbouring words occurs than by chance.
    evidence = np.log((observed + SMOOTHING) / (by_chance[telling] + SMOOTHING))
    pairs, sums = (np.bincount(owners[telling], weights, len(sizes)) for weights in (None, evidence))
    return (pairs >= LEAST_TELLING_PAIRS) & (sums < MOST_MEAN_EVIDENCE * pairs)
