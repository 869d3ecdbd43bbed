"""Tries the comparison of arms on synthetic traffic: does it find a planted effect, and is it fooled by none?

python -m benchmarks.traffic
"""

import numpy as np

from benchmarks.catalogues import print_table
from model.metrics.arms import Effect, difference_of_means, gain_in_votes

TRIALS = 2000
# Products, and the control's share.
SHOPS = ((100, 0.5), (300, 0.1), (1000, 0.2), (5000, 0.05))
GAIN = 0.2


def by_votes(random: np.random.Generator, products: int, share: float, gain: float) -> Effect:
    """A few products get most of the visits. Their past votes and reviews tell how many, but only roughly."""
    visits = random.lognormal(1, 1.5, products)
    reviews = 1 + random.poisson(5 * visits * random.lognormal(0, 0.5, products))
    votes_before = random.poisson(20 * visits * random.lognormal(0, 0.5, products))
    is_control = random.random(products) < share
    new_votes = random.poisson(visits * random.gamma(5, 1 / 5, products) * np.where(is_control, 1, 1 + gain))
    return gain_in_votes(new_votes.astype(float), np.column_stack([votes_before, reviews]), is_control)


def by_outcome(random: np.random.Generator, products: int, share: float, gain: float) -> Effect:
    """The outcome is a conversion rate of about 3%, which is uncertain for a product with few visits."""
    visits = 20 + random.lognormal(5, 1.5, products).astype(int)
    is_control = random.random(products) < share
    rates = random.beta(6, 194, products) * np.where(is_control, 1, 1 + gain)
    return difference_of_means(random.binomial(visits, rates) / visits, is_control)


def by_revenue(random: np.random.Generator, products: int, share: float, gain: float) -> Effect:
    """The outcome is a total, most of which a few products make."""
    is_control = random.random(products) < share
    return difference_of_means(random.lognormal(5, 1.5, products) * np.where(is_control, 1, 1 + gain), is_control)


def main() -> None:
    rows = [
        [
            "Outcome",
            "Products",
            "Control",
            "Holds zero, with no effect",
            "Lies below, above",
            f"Finds a gain of {GAIN:.0%}",
        ]
    ]
    for name, trial in (("New helpful votes", by_votes), ("Conversion rate", by_outcome), ("Revenue", by_revenue)):
        for products, share in SHOPS:
            random = np.random.default_rng(0)
            none, planted = ([trial(random, products, share, gain) for _ in range(TRIALS)] for gain in (0, GAIN))
            holds_zero = np.mean([effect.ci_low <= 0 <= effect.ci_high for effect in none])
            below = np.mean([effect.ci_high < 0 for effect in none])
            sides = f"{below:.1%}, {1 - holds_zero - below:.1%}"
            found = np.mean([effect.ci_low > 0 for effect in planted])
            rows.append([name, f"{products:,}", f"{share:.0%}", f"{holds_zero:.1%}", sides, f"{found:.0%}"])
    print_table(rows)


if __name__ == "__main__":
    main()
