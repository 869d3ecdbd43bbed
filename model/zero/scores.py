"""The score of premise-zero: how much a review tells, less its junk, plus how well that matches the product.

The unit is the natural logarithm of an amount of content, so adding 0.7 is worth saying twice as much.
"""

import numpy as np
import pyarrow as pa

from model.signals.record import Signals
from model.zero.matching import MatchWeights

JUNK_SIGNALS = ("content", "padding", "flags")
PADDING_WEIGHT = 0.5
# Keeps a few repeated marks in a very short review from counting as much padding.
PRIOR_CHARACTERS = 40
# More than any match can add, so a flagged review scores below its clean twin.
FLAG_PENALTY = 4.0
# In the order of MATCH_SIGNALS. What other reviews say already counts a little less.
# A photo that is no more like the product than an unrelated one adds nothing.
MATCH_WEIGHTS = MatchWeights(np.array([1, 1, 1, -0.5, 0.3, 1.2]), centres=np.array([0, 0, np.log(0.8), 0.5, 0.35, 0.2]))


def junk_signals(reviews: pa.Table) -> Signals:
    """`reviews` are those of Examples that `with_contents` returned."""
    return Signals(JUNK_SIGNALS, np.column_stack([reviews[name] for name in ("length", "padding", "flags")]))


def junk_terms(signals: Signals) -> dict[str, np.ndarray]:
    """Returns what padding and the flags of the cheap checks take from each score."""
    return {
        "padding": -PADDING_WEIGHT * np.log1p(signals["padding"] / (signals["content"] + PRIOR_CHARACTERS)),
        "junk": -FLAG_PENALTY * (signals["flags"] > 0),
    }


def zero_terms(signals: Signals) -> dict[str, np.ndarray]:
    """Returns the terms of the score that need no encoder."""
    return {"content": np.log1p(signals["content"]), **junk_terms(signals)}
