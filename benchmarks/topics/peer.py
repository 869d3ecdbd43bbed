"""BERTopic on our encoder and our passages, beside our topics."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.catalogues import all_reviews
from benchmarks.reading.shops import Shop
from benchmarks.topics.aspects import Quotes
from model.reading.record import Passages
from model.text.documents import documents_of
from model.text.split import Spans, split
from model.topics.clauses import clauses_of
from model.topics.fitting import fit_topics, sample_of
from model.topics.mentions import mentions_in
from model.topics.word_classes import Classifier
from pipelines.stages.embed import passages_in
from pipelines.stages.sentence_encoding import encoded, sentence_encoder


def bertopic_of(passages: list[str], vectors: np.ndarray, is_complete: bool, seed: int | None = 0) -> list[int]:
    """Its defaults. With `is_complete`, outliers go to their nearest topic. A seed keeps UMAP to one core."""
    from bertopic import BERTopic

    model = BERTopic(language="multilingual")
    model.umap_model.random_state = seed
    topics, _ = model.fit_transform(passages, vectors.astype(np.float32))
    if is_complete and -1 in topics and max(topics) >= 0:
        topics = model.reduce_outliers(passages, topics, strategy="embeddings", embeddings=vectors)
    return list(topics)


def quotes_by_bertopic(reviews: pa.Table, shop: Shop, is_complete: bool) -> Quotes:
    """It is fitted for each category, as ours is."""
    quotes: Quotes = {}
    for category in reviews["category"].unique():
        own = reviews.filter(np.array(reviews["category"]) == category.as_py())
        documents = own["text"].combine_chunks()
        spans = split(documents)
        passages = spans.texts(documents).to_pylist()
        topics = bertopic_of(passages, encoded(shop.encoder, passages), is_complete)
        for review, passage, topic in zip(
            own["review_id"].take(spans.owners).to_pylist(), passages, topics, strict=True
        ):
            quotes.setdefault(review, []).extend([(passage, str(topic))] if topic >= 0 else [])
    return quotes


def seconds_on(reviews: pa.Table, folder: Path) -> list[str]:
    """Returns the passages, then the seconds to read and to find topics: ours, and BERTopic's. All is one category."""
    seconds: list[float] = []

    @contextmanager
    def timed() -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds.append(time.perf_counter() - start)

    with timed():
        shop = Shop.of_reviews(reviews, folder)
    stored = all_reviews(shop.catalogue, ["title", "text", "rating"])
    keys = {bucket: shop.catalogue.reviews(bucket, ["text_key"])["text_key"] for bucket in shop.catalogue.buckets}
    read = [passages_in(shop.record, bucket, own) for bucket, own in keys.items()]
    before = np.cumsum([0, *map(len, keys.values())])
    passages = Passages.joined(
        [own._replace(owners=own.owners + start) for own, start in zip(read, before, strict=False)]
    )
    documents, encode = documents_of(stored), partial(encoded, shop.encoder)

    def read_at(spans: Spans) -> Passages:
        return shop.reader.read_at(spans, documents, shop.share, encode)

    with timed():
        sample = sample_of(documents, passages, np.zeros(len(stored), bool), stored["rating"].to_numpy() < 3)
        model = fit_topics(sample, shop.reader, Classifier(encode), encode)
        assert model
        mentions_in(clauses_of(documents, passages, read_at), passages.owners, len(stored), model)

    texts = passages.spans.texts(documents).to_pylist()
    with timed():
        vectors = sentence_encoder(shop.encoder).encode(texts)
    with timed():
        bertopic_of(texts, vectors, is_complete=False, seed=None)
    return [f"{len(texts):,}", *(f"{one:.1f}" for one in seconds), f"{sum(seconds[2:]) / sum(seconds[:2]):.1f}"]
