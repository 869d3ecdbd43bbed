"""Appendix B.3: B products, each with one positive review and some negative ones."""

import numpy as np


class Sampler:
    def __init__(self, product_of: np.ndarray, labels: np.ndarray, least_positive: int) -> None:
        order = np.argsort(product_of, kind="stable")
        self.lists = []
        for reviews in np.split(order, np.flatnonzero(np.diff(product_of[order])) + 1):
            positive = labels[reviews] >= least_positive
            if positive.any() and not positive.all():
                self.lists.append((reviews[positive], reviews[~positive]))

    def draw(self, products: int, negatives: int, random: np.random.Generator) -> np.ndarray:
        """[products, 1 + negatives] review rows. Something repeats only where there is too little to draw from."""
        rows = []
        for product in random.choice(len(self.lists), products, replace=len(self.lists) < products):
            good, bad = self.lists[product]
            rows.append([random.choice(good), *random.choice(bad, negatives, replace=len(bad) < negatives)])
        return np.array(rows)
