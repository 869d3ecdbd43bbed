"""A review's stars beside its product's. They join a score in its last step, since other reviews move the mean."""

import numpy as np

from model.ragged import group_means

STAR_NAMES = ("stars", "mean stars", "distance from the mean stars", "critical", "five stars")
# Stands in where a whole product has no rating.
MIDDLE = 3.0


def stars_of(ratings: np.ndarray, products: np.ndarray) -> np.ndarray:
    """Returns [reviews, 2]: the rating and the product's mean rating. A missing rating counts as the mean."""
    rated = ~np.isnan(ratings)
    share = group_means(rated.astype(float), products)
    total = group_means(np.where(rated, ratings, 0), products)
    mean = np.divide(total, share, out=np.full(len(ratings), MIDDLE), where=share > 0)
    return np.column_stack([np.where(rated, ratings, mean), mean]).astype(np.float32)


def star_columns(stars: np.ndarray) -> np.ndarray:
    """Expands `stars_of` to [reviews, STAR_NAMES]."""
    own, mean = stars.T
    return np.column_stack([own, mean, np.abs(own - mean), own < 2.5, own > 4.5]).astype(np.float32)
