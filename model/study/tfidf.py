"""Ridge and logistic regression on the tf-idf of single tokens."""

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from model.study.domain import LabelledTexts
from model.study.linear import best_pair
from model.study.texts import Texts
from model.study.vocabulary import UNKNOWN, Vocabulary

WORDS = 30_000
PENALTIES = (0.3, 1, 3, 10, 30, 100)


class Tfidf:
    def __init__(self, train: LabelledTexts, dev: LabelledTexts) -> None:
        self.vocabulary = Vocabulary(train.texts, WORDS)
        self.pair = best_pair(
            (Ridge(penalty, solver="lsqr") for penalty in PENALTIES),
            (LogisticRegression(C=3 / penalty, solver="liblinear", random_state=0) for penalty in PENALTIES),
            lambda labelled_texts: self.vocabulary.tfidf(labelled_texts.texts),
            train,
            dev,
        )

    def predict(self, texts: Texts) -> np.ndarray:
        return self.pair.predict(self.vocabulary.tfidf(texts))

    def weigh(self, texts: Texts) -> np.ndarray:
        """Returns what each token adds to the prediction. With the intercept, a review's weights add up to it."""
        numbers = self.vocabulary.numbers(texts)
        known = numbers != UNKNOWN
        weights = np.zeros(len(numbers))
        if known.any():
            places = texts.owners[known], numbers[known]
            shares = self.vocabulary.tfidf(texts)[places] / self.vocabulary.counts(texts)[places]
            weights[known] = self.pair.spread * self.pair.regressor.coef_[numbers[known]] * shares
        return weights
