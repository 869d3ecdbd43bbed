"""The order for the shop's page: the model's opinion, updated by a review's own votes. It is never used in metrics.

A review's votes are taken as Poisson, at a rate of its quality times what a typical review of its age would have
got. The model's rank sets a gamma prior on the quality, and the page is ordered by the posterior mean.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import ndtri

from model.bounds import at_least
from model.display.near_duplicates import originals_of
from model.ragged import group_means, positions_of

# The prior quality is e to the power of this times the rank's normal score: the best of 100 gets 8 times the median's.
PRIOR_SPREAD = 0.8


@dataclass(frozen=True)
class DisplaySettings:
    prior_votes: float = 5
    duplicate_likeness: float = 0.7

    def __post_init__(self) -> None:
        at_least(0.01, self, "prior_votes", "duplicate_likeness")


class Pages(NamedTuple):
    ranks: np.ndarray  # each review's place on its product's page, from 1
    originals: np.ndarray  # the row of the review that it repeats, or -1


def pages_of(
    reviews: pa.Table,
    products: np.ndarray,
    ages: np.ndarray,
    sketches: np.ndarray,
    is_flagged: np.ndarray,
    settings: DisplaySettings,
) -> Pages:
    """Orders each product's page. Near-duplicates follow the other reviews, and flagged reviews come last.

    `reviews` holds whole products, numbered in order, each from its best score down. Ages are days, or NaN.
    """
    sizes = np.bincount(products)
    places = positions_of(sizes)
    scores = reviews["score"].to_numpy()
    ties = np.cumsum((places == 0) | (np.diff(scores, prepend=np.inf) != 0))
    quantiles = (group_means(places.astype(float), ties) + 0.5) / sizes[products]
    prior = np.exp(-PRIOR_SPREAD * ndtri(quantiles))

    up, down = (reviews[name].fill_null(0).to_numpy().astype(float) for name in ("votes", "down_votes"))
    expected = _expected_votes(up, ages, products)
    strength = settings.prior_votes
    quality = (strength * prior + up) / (strength + expected) * (strength + up) / (strength + up + down)

    order = np.lexsort((places, -quality, products))
    # A flagged review is no original, or a padded copy could take the honest review down with it.
    sound = order[~is_flagged[order]]
    ratings = reviews["rating"].to_numpy()[sound]
    found = originals_of(sketches[sound], ratings, products[sound], settings.duplicate_likeness)
    originals = np.full(len(order), -1)
    originals[sound] = np.where(found >= 0, sound[found], -1)
    ranks = np.empty(len(order), np.int64)
    ranks[order[np.lexsort((originals[order] >= 0, is_flagged[order], products))]] = places + 1
    return Pages(ranks, originals)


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
