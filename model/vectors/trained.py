"""Subword vectors that gensim trains on the catalogue's own text."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
from gensim.models import FastText

from model.errors import UserError
from model.progress import Progress
from model.vectors.settings import EmbeddingSettings
from model.vectors.table import WordVectors

Texts = Callable[[], Iterator[list[str]]]


class _Passes:
    """A corpus that reports progress. gensim reads it once for the vocabulary and once for each epoch."""

    def __init__(self, texts: Texts, passes: int) -> None:
        self.texts = texts
        self.passes = passes
        self.read = 0
        self.progress = Progress("embed: training word vectors", "texts read")

    def __iter__(self) -> Iterator[list[str]]:
        for text in self.texts():
            self.read += 1
            self.progress.reach(self.read)
            yield text
        self.progress.total = self.progress.total or self.read * self.passes


def train_vectors(texts: Texts, settings: EmbeddingSettings) -> WordVectors:
    # gensim is reproducible from a seed only with one thread.
    model = FastText(
        vector_size=settings.size,
        min_count=settings.min_count,
        bucket=settings.subword_buckets,
        min_n=3,
        max_n=5,
        seed=0,
        workers=1,
    )
    corpus = _Passes(texts, settings.epochs + 1)
    model.build_vocab(corpus)
    if len(model.wv) == 0:
        raise UserError(
            f"No word occurs {settings.min_count} times, which is too little text to train word vectors on. "
            "Lower embedding.min_count, or name a file of vectors in embedding.path."
        )
    model.train(corpus, total_examples=model.corpus_count, epochs=settings.epochs)
    table = model.wv
    return WordVectors(
        pa.array(table.index_to_key, pa.string()),
        table.vectors.astype(np.float16),
        table.vectors_ngrams.astype(np.float16),
        table.min_n,
        table.max_n,
    )
