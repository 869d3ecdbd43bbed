"""What premise-plus takes over from premise-zero: the penalties for junk, and the weights of the matches."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from model.ragged import centred
from model.signals.record import Signals
from model.zero.matching import MATCH_SIGNALS, MatchWeights
from model.zero.scores import MATCH_WEIGHTS, junk_terms

# premise-zero's weights count as much as this many reviews.
PRIOR_REVIEWS = 2000
# How much each signal varies among the reviews of a product, in the order of MATCH_SIGNALS.
USUAL_SPREADS = np.array([0.1, 0.1, 0.1, 0.08, 0.1, 0.1])
# The first signals are the shares that filler and other subjects leave.
OF_JUNK = slice(2)
# The experts reward junk for its vocabulary and its layout as well as for its length.
WEIGHT_OF_JUNK = 1.5


@dataclass(frozen=True)
class Priors:
    unit: float  # what a point of premise-zero's score is worth in this model's
    weights: np.ndarray
    centres: np.ndarray

    @classmethod
    def with_unit(cls, unit: float) -> Self:
        weights = unit * MATCH_WEIGHTS.weights
        weights[OF_JUNK] *= WEIGHT_OF_JUNK
        return cls(unit, weights, MATCH_WEIGHTS.centres)

    @property
    def match_weights(self) -> MatchWeights:
        # Up to model format 4, the weights were fitted for other signals.
        priors = self if len(self.weights) == len(MATCH_SIGNALS) else self.with_unit(self.unit)
        return MatchWeights(priors.weights, priors.centres)

    def junk_terms(self, signals: Signals) -> dict[str, np.ndarray]:
        return {name: self.unit * term for name, term in junk_terms(signals).items()}

    def fitted(self, signals: np.ndarray, residuals: np.ndarray, products: np.ndarray) -> Self:
        """Moves the weights by ridge regression within products, as far as the votes bear out.

        `signals` is [reviews, MATCH_SIGNALS], and `residuals` the log votes that the experts leave unexplained.
        """
        is_known = ~np.isnan(signals)
        centres = np.where(is_known.any(0), np.nansum(signals, axis=0) / is_known.sum(0).clip(1), self.centres)
        # A review without a photo is compared with an unrelated photo, and not with the mean one.
        centres[-1], centres[OF_JUNK] = self.centres[-1], 0
        columns = np.column_stack([centred(column, products) for column in np.nan_to_num(signals - centres).T])
        errors = centred(residuals, products) - columns @ self.weights
        penalty = np.diag(PRIOR_REVIEWS * USUAL_SPREADS**2)
        weights = self.weights + np.linalg.solve(columns.T @ columns + penalty, columns.T @ errors)
        # Votes hold too little junk to teach what it costs, so its signals never lose weight.
        weights[OF_JUNK] = np.maximum(weights, self.weights)[OF_JUNK]
        return replace(self, weights=weights, centres=centres)
