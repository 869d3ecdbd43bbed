"""Where a model's token weights fall: on which lexicon categories, words and parts of a review.

A sum of weights mostly tells how common the words are. So it is divided by the sum that they would get if the model
preferred no token. That is the lift, and rankings go by it.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from model.study.bootstrap import Row, corrected, ratio
from model.study.domain import Reviews
from model.study.lexicons import Lexicon
from model.study.texts import PLACES

# A category, place or word that occurs in fewer test reviews gets no lift.
LEAST_REVIEWS = 20
LEAST_REVIEWS_OF_WORD = 10


class Weights:
    def __init__(self, test: Reviews, weights: np.ndarray, model: str) -> None:
        """`weights` has one for each token, and NaN for those that the model did not read."""
        self.test = test
        self.is_signed = model == "tfidf"
        self.raw = weights
        owners = test.texts.owners
        sizes = np.abs(np.nan_to_num(weights))
        totals = np.bincount(owners, sizes)[owners]
        self.is_read = ~np.isnan(weights) & (totals > 0)
        self.shares = np.nan_to_num(ratio(sizes, totals))
        even = self.is_read.astype(float)
        if model == "han":  # Its sentences share the attention first, so a short one's tokens get more.
            even /= test.texts.sentence_sizes.repeat(test.texts.sentence_sizes)
        self.even_shares = np.nan_to_num(ratio(even, np.bincount(owners, even)[owners]))

    def by_category(self, lexicon: Lexicon) -> list[Row]:
        texts = self.test.texts
        return self._rows("category", lexicon.names, lexicon.members(texts.words)[texts.word_numbers])

    def by_place(self) -> list[Row]:
        return self._rows("position", PLACES, sparse.eye_array(len(PLACES), format="csr")[self.test.texts.places])

    def by_word(self) -> dict[str, Row]:
        """Returns each common word's lift, and the mean of its weights."""
        texts = self.test.texts
        columns = (self.shares, self.even_shares, np.nan_to_num(self.raw), self.is_read)
        shares, even, sums, counts = (np.bincount(texts.word_numbers, column) for column in columns)
        reviews = (texts.by_word(self.even_shares) > 0).sum(0)
        return {
            texts.words[word].as_py(): {"lift": shares[word] / even[word], "mean": sums[word] / counts[word]}
            for word in np.flatnonzero(reviews >= LEAST_REVIEWS_OF_WORD)
        }

    def _rows(self, kind: str, names: Sequence[str], members: sparse.csr_array) -> list[Row]:
        """Returns a row for each name, ranked by lift and tested against 1. `members` is [tokens, names]."""
        owners = self.test.texts.owners
        bootstrap = self.test.bootstrap
        shares, even = (
            sparse.csr_array((values, (owners, np.arange(len(owners))))) @ members
            for values in (self.shares, self.even_shares)
        )
        reviews = (even > 0).sum(0)
        totals = bootstrap.totals(shares)
        even_totals = bootstrap.totals(even)
        effects = ratio(np.nan_to_num(self.raw) @ members, self.is_read @ members)
        rows = [
            {
                "kind": kind,
                "name": names[column],
                "reviews": int(reviews[column]),
                "weight_share": float(totals[0, column] / self.shares.sum()),
                "effect": float(effects[column]) if self.is_signed else None,
                **bootstrap.tested(ratio(totals[:, column], even_totals[:, column]), null=1),
            }
            for column in np.flatnonzero(reviews >= LEAST_REVIEWS).tolist()
        ]
        rows.sort(key=lambda row: -row["value"])
        return corrected([row | {"rank": rank} for rank, row in enumerate(rows, 1)])
