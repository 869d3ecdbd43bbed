"""The commonest words of the training reviews, and their tf-idf."""

import numpy as np
import pyarrow.compute as pc
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from model.study.texts import Texts

UNKNOWN = -1


class Vocabulary:
    def __init__(self, texts: Texts, size: int) -> None:
        reviews = np.bincount(texts.counts.indices)
        kept = np.clip((reviews > 1).sum(), 1, size)
        self.words = texts.words.take(np.argsort(-reviews, kind="stable")[:kept])
        self._weighting = TfidfTransformer(sublinear_tf=True).fit(self.counts(texts))

    def __len__(self) -> int:
        return len(self.words)

    def numbers(self, texts: Texts) -> np.ndarray:
        """Returns each token's number in the vocabulary, or UNKNOWN."""
        return pc.index_in(texts.tokens, self.words).fill_null(UNKNOWN).to_numpy()

    def counts(self, texts: Texts) -> sparse.csr_array:
        numbers = self.numbers(texts)
        known = numbers != UNKNOWN
        # liblinear takes only 32-bit indices.
        places = texts.owners[known].astype(np.int32), numbers[known]
        return sparse.csr_array((np.ones(known.sum()), places), (len(texts), len(self)))

    def tfidf(self, texts: Texts) -> sparse.csr_array:
        return sparse.csr_array(self._weighting.transform(self.counts(texts)))
