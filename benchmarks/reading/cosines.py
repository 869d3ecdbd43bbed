"""How near word vectors come to the encoder's vectors, on passages that they were not fitted to."""

from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.catalogues import all_reviews, print_table
from benchmarks.reading.shops import Shop
from benchmarks.reading.static_models import DEFAULT, WITHOUT_PCA, static_models
from model.reading.fitting import sample_of
from model.reading.heads import examples
from model.reading.record import STEP
from model.text.documents import documents_of
from model.text.split import split
from pipelines.stages.sentence_encoding import encoded
from pipelines.training.reading import drawn_reviews

PASSAGES = 1000
FROM_REVIEWS = 10_000


def unseen_passages(shop: Shop) -> tuple[list[str], np.ndarray]:
    """Returns distinct passages that are no example and not in the sample, and their vectors from word vectors."""
    drawn = documents_of(drawn_reviews(shop.catalogue))
    seen = {*sample_of(split(drawn).texts(drawn).unique()), *examples().texts}
    draw = np.random.default_rng(1)
    reviews = all_reviews(shop.catalogue, ["title", "text"])
    documents = documents_of(reviews.take(draw.permutation(len(reviews))[:FROM_REVIEWS]))
    passages = shop.from_word_vectors(documents)
    texts = passages.spans.texts(documents).to_pylist()
    unseen = {text: row for row, text in enumerate(texts) if text not in seen}
    rows = draw.permutation(np.fromiter(unseen.values(), int))[:PASSAGES]
    return [texts[row] for row in rows], STEP * passages.vectors[rows] @ shop.reader.basis.T + shop.reader.centre


def mean_cosine(some: np.ndarray, others: np.ndarray) -> float:
    """Each side's own mean is subtracted first, since any two passages of a shop have much in common."""
    some, others = some - some.mean(0), others - others.mean(0)
    return float(np.mean((some * others).sum(1) / np.linalg.norm(some, axis=1) / np.linalg.norm(others, axis=1)))


def print_cosines(shops: list[Shop], folder: Path) -> None:
    models_of = cache(static_models)
    rows = [["Workspace", "Unseen passages", "Our word vectors", DEFAULT, WITHOUT_PCA]]
    for shop in shops:
        texts, ours = unseen_passages(shop)
        cells = ["", "", ""]
        if texts:  # A small shop's passages are all in the sample.
            truth = encoded(shop.encoder, texts)
            theirs = [static.restored(texts) for static in models_of(shop.encoder, folder).values()]
            cells = [f"{mean_cosine(vectors, truth):.3f}" for vectors in (ours, *theirs)]
        rows.append([str(shop.workspace.root), f"{len(texts):,}", *cells])
    print_table(rows)
