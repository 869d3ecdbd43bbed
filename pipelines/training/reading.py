"""Fits the reader on reviews that their hashes draw from the catalogue."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from model.keys import draws_of
from model.reading.fitting import fit_reader
from model.text.documents import documents_of
from pipelines.catalogue.catalogue import REVIEWS, Catalogue
from pipelines.engine.engine import Engine
from pipelines.registry.reading import StoredReader
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.sentence_encoding import encoded, sentence_encoder
from pipelines.training.fitting_work import fitted

# The encoder's sample is drawn from these, and all of them show what is usual for the shop.
DRAWN_REVIEWS = 12_000
COLUMNS = ["text_key", "title", "text", "rating"]


def distilled(engine: Engine, catalogue: Catalogue, source: EncoderSource, parent: Path) -> StoredReader:
    fit = partial(_fit, catalogue, source.staged(engine))
    return fitted(engine, "word vectors", StoredReader, fit, catalogue, parent)


def _fit(catalogue: Catalogue, source: EncoderSource, parent: Path) -> StoredReader:
    encoder = sentence_encoder(source)
    drawn = drawn_reviews(catalogue)
    reader, share = fit_reader(
        documents_of(drawn), drawn["rating"].to_numpy(), catalogue.size, encoder, partial(encoded, source)
    )
    return StoredReader.write(parent, reader, source.id, share, catalogue)


def drawn_reviews(catalogue: Catalogue) -> pa.Table:
    tables = [REVIEWS.empty_table().select(COLUMNS)]
    for bucket in catalogue.buckets:
        keys = catalogue.reviews(bucket, ["text_key"])["text_key"].combine_chunks()
        rows = np.flatnonzero(draws_of(keys) * catalogue.size <= DRAWN_REVIEWS)
        if len(rows):
            tables.append(catalogue.take(bucket, rows, COLUMNS))
    return pa.concat_tables(tables).sort_by([("text_key", "ascending"), ("rating", "ascending")])
