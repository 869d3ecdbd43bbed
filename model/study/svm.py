"""Linear support vector machines on any of the groups of features."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.preprocessing import QuantileTransformer, StandardScaler
from sklearn.svm import LinearSVC, LinearSVR

from model.study.domain import Domain, LabelledTexts
from model.study.features import CONTEXT, GROUPS, Features
from model.study.linear import Pair, best_pair
from model.study.texts import Texts
from model.study.vocabulary import Vocabulary

WORDS = 5_000
COSTS = (0.001, 0.005, 0.025, 0.1, 0.5)
MARGIN = 0.1  # in standard deviations of the label
FURTHEST = 5  # standard deviations of a feature


class Design:
    """The design matrix, scaled so that every group of features has about the same norm and the same penalty."""

    def __init__(self, features: Features, train: Texts) -> None:
        self.features = features
        measures = features.of(train)
        self._used = np.isin(measures.groups, GROUPS)
        self.names, self.groups = measures.names[self._used], measures.groups[self._used]
        self._scaler = StandardScaler().fit(measures.values[:, self._used])
        self._vocabulary = Vocabulary(train, WORDS)
        self._blocks: WeakKeyDictionary[Texts, tuple[np.ndarray, sparse.csr_array]] = WeakKeyDictionary()
        self._context: dict[Texts, np.ndarray] = {}

    def add_context(self, domain: Domain) -> None:
        """A shop's columns have any scale and long tails, so their ranks stand in for them."""
        ranks = QuantileTransformer(n_quantiles=100, subsample=None).fit(domain.train.context)
        scaler = StandardScaler().fit(ranks.transform(domain.train.context))
        for reviews in domain.splits:
            scaled = scaler.transform(ranks.transform(reviews.context)).clip(-FURTHEST, FURTHEST)
            self._context[reviews.texts] = scaled / np.sqrt(scaled.shape[1])

    def matrix(self, texts: Texts, groups: Sequence[str], without: str | None = None) -> np.ndarray | sparse.csr_array:
        if texts not in self._blocks:
            scaled = self._scaler.transform(self.features.of(texts).values[:, self._used]).clip(-FURTHEST, FURTHEST)
            group_sizes = (self.groups == self.groups[:, None]).sum(1)
            self._blocks[texts] = scaled / np.sqrt(group_sizes), self._vocabulary.tfidf(texts)
        made, tokens = self._blocks[texts]
        made = made[:, np.isin(self.groups, groups) & (self.names != without)]
        made = np.hstack([made, self._context[texts]]) if CONTEXT in groups else made
        return sparse.hstack([sparse.csr_array(made), tokens], "csr") if "token" in groups else made


class Svm:
    def __init__(
        self,
        design: Design,
        train: LabelledTexts,
        dev: LabelledTexts,
        groups: Sequence[str] = GROUPS,
        like: "Svm | None" = None,
    ) -> None:
        """Fits the regressor and the classifier. They take their costs from `like`, or else choose them on dev."""
        self.design = design
        self.groups = groups
        if like:
            regressors, classifiers = [clone(like.pair.regressor)], [clone(like.pair.classifier)]
        else:
            loss = "squared_epsilon_insensitive"
            regressors = [LinearSVR(C=cost, epsilon=MARGIN, loss=loss, dual=False, tol=1e-3) for cost in COSTS]
            classifiers = [LinearSVC(C=cost, class_weight="balanced", dual=False, tol=1e-3) for cost in COSTS]
        self.pair: Pair = best_pair(
            regressors, classifiers, lambda labelled_texts: design.matrix(labelled_texts.texts, groups), train, dev
        )

    def predict(self, texts: Texts) -> np.ndarray:
        return self.pair.predict(self.design.matrix(texts, self.groups))

    def values_without(self, feature: str | None, train: LabelledTexts, texts: Texts) -> np.ndarray:
        """Refits the regressor without one feature, and returns its predictions for `texts`."""
        seen, unseen = (self.design.matrix(one, self.groups, feature) for one in (train.texts, texts))
        # A loss of one feature is small enough to drown in the usual tolerance.
        regressor = clone(self.pair.regressor).set_params(tol=1e-5)
        regressor.fit(seen, (train.values - self.pair.mean) / self.pair.spread)
        return self.pair.mean + self.pair.spread * regressor.predict(unseen)
