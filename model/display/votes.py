"""A review's quality: the model's opinion, updated by the review's own votes. It is never used in metrics.

A review's votes are taken as Poisson, at a rate of its quality times what a typical review of its age would have
got. The model's rank sets a gamma prior on the quality, and the result is the posterior mean.
"""

import numpy as np
from scipy.special import ndtri

from model.ragged import group_means, positions_of

# The prior quality is e to the power of this times the rank's normal score: the best of 100 gets 8 times the median's.
PRIOR_SPREAD = 0.8


def quality_of(
    scores: np.ndarray, up: np.ndarray, down: np.ndarray, ages: np.ndarray, products: np.ndarray, prior_votes: float
) -> np.ndarray:
    """Ages are days, or NaN."""
    order = np.lexsort((-scores, products))
    sizes = np.bincount(products)
    places = positions_of(sizes)
    ties = np.cumsum((places == 0) | (np.diff(scores[order], prepend=np.inf) != 0))
    prior = np.empty(len(order))
    prior[order] = np.exp(
        -PRIOR_SPREAD * ndtri((group_means(places.astype(float), ties) + 0.5) / sizes[products[order]])
    )

    rate = (prior_votes * prior + up) / (prior_votes + _expected_votes(up, ages, products))
    return rate * (prior_votes + up) / (prior_votes + up + down)


def _expected_votes(votes: np.ndarray, ages: np.ndarray, products: np.ndarray) -> np.ndarray:
    """Returns the votes that a typical review of the same product and age would have.

    They grow with the square root of the age, since votes come early and then thin out. The product's mean is
    geometric, or one review that went viral would make every other old one look like a failure.
    """
    dated = ~np.isnan(ages)
    exposure = np.where(dated, np.sqrt(ages + 1), 0)
    share = group_means(dated.astype(float), products)
    usual = np.divide(group_means(exposure, products), share, out=np.ones(len(ages)), where=share > 0)
    return np.expm1(group_means(np.log1p(votes), products)) * np.where(dated, exposure / usual, 1)
