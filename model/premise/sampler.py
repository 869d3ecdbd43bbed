"""Appendix B.3: B products, each with one positive review and some negative ones."""

import numpy as np


class Sampler:
    """Draws training lists from the products that have both positive and negative reviews."""

    def __init__(self, product_of: np.ndarray, labels: np.ndarray, least_positive: int) -> None:
        order = np.argsort(product_of, kind="stable")
        self.lists = []
        boundaries = np.flatnonzero(np.diff(product_of[order])) + 1
        for reviews in np.split(order, boundaries):
            positive = labels[reviews] >= least_positive
            if positive.any() and not positive.all():
                self.lists.append((reviews[positive], reviews[~positive]))

    def draw(self, products: int, negatives: int, random: np.random.Generator) -> np.ndarray:
        """Returns [products, 1 + negatives] review rows. It draws with replacement only where there are too few."""
        rows = []
        for product in random.choice(len(self.lists), products, replace=len(self.lists) < products):
            good, bad = self.lists[product]
            positive = random.choice(good)
            drawn_negatives = random.choice(bad, negatives, replace=len(bad) < negatives)
            rows.append([positive, *drawn_negatives])
        return np.array(rows)
