"""Scores texts that lie in no shard: a draft, or a review with some of its parts left out."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from model.examples import DOCUMENT, TEXT_CHARACTERS, Examples
from model.keys import KEY, key_of, seeds_of
from model.rankers.interface import Ranker, finished
from model.text import TextSettings, sentences_of
from model.vectors.table import WordVectors


class Photo(NamedTuple):
    key: bytes
    features: np.ndarray  # [regions, size]
    boxes: np.ndarray  # as in Regions
    classes: list[str]
    path: str


class Document(NamedTuple):
    title: str | None
    text: str | None
    photos: Sequence[Photo] = ()
    key: bytes | None = None  # to draw the random rows as for another text

    @property
    def whole(self) -> str:
        return "\n".join(filter(None, [self.title, self.text]))

    @property
    def text_key(self) -> bytes:
        """As ingest makes it."""
        return self.key or hashlib.sha256(self.whole.encode()).digest()[: KEY.byte_width]


@dataclass(frozen=True)
class Scorer:
    ranker: Ranker
    text: TextSettings
    vectors: WordVectors | None

    def examples(self, product: Document, reviews: Sequence[Document]) -> Examples:
        documents = [product, *reviews]
        texts = [document.whole for document in documents]
        split = sentences_of(pa.array(texts, pa.string()), self.text)
        tokens = split.values.values.dictionary_encode()
        photos = {photo.key: photo.features for document in documents for photo in document.photos}
        ends = dict(zip(photos, np.cumsum([len(features) for features in photos.values()]), strict=True))
        columns = {
            "length": [len(text) for text in texts],
            "text": [text[:TEXT_CHARACTERS] for text in texts],
            "sentences": pa.ListArray.from_arrays(
                split.offsets, pa.ListArray.from_arrays(split.values.offsets, tokens.indices)
            ),
            "text_seed": seeds_of([document.text_key for document in documents]),
            "photos": [
                [np.arange(ends[photo.key] - len(photo.features), ends[photo.key]) for photo in document.photos]
                for document in documents
            ],
            "photo_seed": seeds_of([key_of(*(photo.key for photo in document.photos)) for document in documents]),
        }
        table, words = pa.table(columns, DOCUMENT), tokens.dictionary
        vectors = self.vectors.lookup(words) if self.vectors else np.zeros((len(words), 0), np.float16)
        regions = np.concatenate(list(photos.values())) if photos else np.zeros((0, 0), np.float16)
        return Examples(table[1:], table[:1], np.zeros(len(reviews), np.int64), vectors, regions, words)

    def scores(self, product: Document, reviews: Sequence[Document], stars: np.ndarray) -> np.ndarray:
        return finished(self.ranker, self.ranker.score(self.examples(product, reviews)), stars).astype(float)
