"""Whether two ways of ranking lexicon categories, or words, agree."""

from itertools import combinations

import numpy as np
from scipy import stats

from model.study.bootstrap import Row, corrected

LEAST_ITEMS = 8


def agreement_rows(rankings: dict[str, dict[str, dict[str, float]]]) -> list[Row]:
    """Returns the rank correlation of each pair of sources, over the items that both rank.

    `rankings` gives each item's value, by kind of item and then by source.
    """
    rows = []
    for items, sources in rankings.items():
        for first, second in combinations(sources, 2):
            shared = sorted(sources[first].keys() & sources[second].keys())
            x = [sources[first][item] for item in shared]
            y = [sources[second][item] for item in shared]
            if len(shared) >= LEAST_ITEMS and np.ptp(x) > 0 and np.ptp(y) > 0:
                about = {"items": items, "first_source": first, "second_source": second, "compared": len(shared)}
                rows.append(about | _spearman(x, y))
    return corrected(rows)


def _spearman(x: list[float], y: list[float]) -> Row:
    """Returns Spearman's rho with Fisher's interval over the items, using Bonett and Wright's variance for ranks."""
    rho, p_value = stats.spearmanr(x, y)
    reach = stats.norm.ppf(0.975) * np.sqrt((1 + rho**2 / 2) / (len(x) - 3))
    low, high = np.tanh(np.arctanh(np.clip(rho, -1 + 1e-12, 1 - 1e-12)) + np.array([-reach, reach]))
    return {"value": float(rho), "ci_low": float(low), "ci_high": float(high), "p_value": float(p_value)}
