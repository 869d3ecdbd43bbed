"""Which passages the encoder reads itself, since word vectors may have misread them. Only their own text decides."""

import numpy as np

from model.reading.record import OBSERVATIONS, STEP, Kind, Passages

QUANTILES = np.linspace(0, 1, 2001)
# Most of the encoder's share goes to whole texts that may be junk, but no more than this.
SHARE_FOR_JUNK = 0.75
MOST_SUSPECTED = 0.04
# Real reviews are often a little like filler, and seldom like the other kinds of junk.
SUSPECT_KINDS = {Kind.FILLER: 1, Kind.ADVERT: 1.5, Kind.DELIVERY: 2, Kind.UNRELATED: 2}
WEIGHT_OF_STRANGENESS = 0.7
# A shorter text does little harm if it is junk.
HARMFUL_BYTES = 250
CLEAR_SIDE = 0.25
WEIGHT_OF_HAZARD = 3


def fit_strangeness(own: np.ndarray, of_other_goods: np.ndarray) -> np.ndarray:
    """Returns the weights, and then the offset, that tell the vectors of other goods from those of this shop's."""
    from sklearn.linear_model import LogisticRegression

    if not len(own):
        return np.zeros(own.shape[1] + 1)
    is_other = np.arange(len(own) + len(of_other_goods)) >= len(own)
    fitted = LogisticRegression(class_weight="balanced").fit(np.vstack([own, of_other_goods]), is_other)
    return np.append(fitted.coef_, fitted.intercept_)


def suspicion_of(passages: Passages, strangeness: np.ndarray) -> np.ndarray:
    """Returns, for each passage, how much its whole text looks like junk or like a review of other goods."""
    owners, sizes = passages.owners, passages.sizes
    size = np.bincount(owners, sizes)[owners]
    junk = sum(weight * passages.chances[:, kind] for kind, weight in SUSPECT_KINDS.items())
    strange = np.einsum("ij,j->i", passages.vectors, STEP * strangeness[:-1]) + strangeness[-1]
    junk, strange = (np.bincount(owners, sizes * values)[owners] / size for values in (junk, strange))
    return np.maximum(junk, WEIGHT_OF_STRANGENESS / (1 + np.exp(-strange))) * (size / HARMFUL_BYTES).clip(max=1)


def unsureness_of(passages: Passages) -> np.ndarray:
    """It is high for an observation without a clear side, and for what may be a hazard."""
    chances = passages.chances
    unsided = chances[:, OBSERVATIONS].sum(1) * np.exp(-np.abs(passages.sides) / CLEAR_SIDE)
    return np.maximum(unsided, WEIGHT_OF_HAZARD * chances[:, Kind.HAZARD])


def quantiles_of(passages: Passages, strangeness: np.ndarray) -> np.ndarray:
    """Returns [2, QUANTILES], of the suspicion and of the unsureness."""
    if not len(passages.owners):
        return np.zeros((2, len(QUANTILES)))
    return np.quantile([suspicion_of(passages, strangeness), unsureness_of(passages)], QUANTILES, axis=1).T


def is_doubtful(passages: Passages, strangeness: np.ndarray, quantiles: np.ndarray, share: float) -> np.ndarray:
    """Marks about that share of the passages, if they are like those that gave the quantiles."""
    if share in (0, 1):
        return np.full(len(passages.owners), share == 1)
    suspected = min(SHARE_FOR_JUNK * share, MOST_SUSPECTED)
    is_suspect = suspicion_of(passages, strangeness) > np.interp(1 - suspected, QUANTILES, quantiles[0])
    return is_suspect | (unsureness_of(passages) > np.interp(1 - share + suspected, QUANTILES, quantiles[1]))
