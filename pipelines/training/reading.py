"""Fits the reader on reviews that their hashes draw from the catalogue."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from model.keys import draws_of
from model.reading.fitting import fit_reader, texts_to_distil
from model.reading.reader import Reader
from model.text.documents import documents_of
from pipelines.catalogue.catalogue import REVIEWS, Catalogue
from pipelines.engine.engine import Engine
from pipelines.registry.reading import ARRAYS, StoredReader
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.sentence_encoding import sentence_encoder
from pipelines.training.fitting_work import Answers, Arrays, Drawn, fitted

# The encoder's sample is drawn from these, and all of them show what is usual for the shop.
DRAWN_REVIEWS = 12_000
COLUMNS = ["text_key", "title", "text", "rating"]


def distilled(engine: Engine, catalogue: Catalogue, source: EncoderSource, parent: Path) -> StoredReader:
    source = source.staged(engine)
    draw, fit = partial(_draw, catalogue), partial(_fit, catalogue.size)
    (arrays,) = fitted(engine, "word vectors", source, catalogue.size, draw, fit, with_tokens=True).values()
    share = arrays.pop("share").item()
    return StoredReader.write(parent, Reader(**arrays), source.id, share, catalogue)


def _draw(catalogue: Catalogue) -> list[Drawn]:
    reviews = drawn_reviews(catalogue)
    return [Drawn(None, reviews, texts_to_distil(documents_of(reviews)))]


def _fit(size: int, _: str | None, reviews: pa.Table, answers: Answers) -> Arrays:
    stars, encoder = reviews["rating"].to_numpy(), sentence_encoder(answers.source)
    reader, share = fit_reader(documents_of(reviews), stars, size, encoder, answers.of_texts, answers.of_tokens)
    return {name: getattr(reader, name) for name in ARRAYS} | {"share": np.array([share])}


def drawn_reviews(catalogue: Catalogue) -> pa.Table:
    tables = [REVIEWS.empty_table().select(COLUMNS)]
    for bucket in catalogue.buckets:
        keys = catalogue.reviews(bucket, ["text_key"])["text_key"].combine_chunks()
        rows = np.flatnonzero(draws_of(keys) * catalogue.size <= DRAWN_REVIEWS)
        if len(rows):
            tables.append(catalogue.take(bucket, rows, COLUMNS))
    return pa.concat_tables(tables).sort_by([("text_key", "ascending"), ("rating", "ascending")])
