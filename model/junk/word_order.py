"""Finds scrambled text: the catalogue's own words, in an order in which its reviewers do not put them."""

import numpy as np

from model.junk.statistics import Statistics, runs_of

SMOOTHING = 0.5
# A pair tells something if it would occur this often by chance. Pairs of another language tell nothing.
LEAST_BY_CHANCE = 0.05
LEAST_TELLING_PAIRS = 32
# In written text the telling pairs are e to the power of about 1 times as common as by chance.
MOST_MEAN_EVIDENCE = 0.0


def order_evidence(words: np.ndarray, statistics: Statistics) -> np.ndarray:
    """Returns, for each telling pair of neighbouring words, the log of how much more often it occurs than by chance."""
    uses = statistics.uses_of_words(words).astype(float)
    by_chance = uses[:-1] * uses[1:] / max(1, statistics.tokens)
    # Less one, since the text itself may have been counted.
    observed = np.maximum(statistics.uses_of_pairs(runs_of(words, 2)) - 1, 0)
    return np.log((observed + SMOOTHING) / (by_chance + SMOOTHING))[by_chance >= LEAST_BY_CHANCE]


def is_scrambled(words: np.ndarray, statistics: Statistics) -> bool:
    """`words` holds the hashes of a text's words."""
    if len(words) <= LEAST_TELLING_PAIRS:
        return False
    evidence = order_evidence(words, statistics)
    return len(evidence) >= LEAST_TELLING_PAIRS and evidence.mean() < MOST_MEAN_EVIDENCE
