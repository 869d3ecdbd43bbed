"""Scores texts that lie in no shard: a draft, or a review with some of its parts left out."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from model.examples import TEXT_CHARACTERS, Documents, Examples, build_examples
from model.junk.contents import with_contents
from model.junk.screening import screened_table
from model.junk.statistics import Statistics
from model.keys import KEY
from model.rankers.fixed import FixedRanker
from model.rankers.interface import DirectRanker, Ranker
from model.text.model_tokens import CHARACTERS_PER_TOKEN, TextSettings, tokenized
from model.vectors.table import WordVectors


class Photo(NamedTuple):
    key: bytes
    features: np.ndarray  # [regions, size]. There are no regions if the model reads none
    boxes: np.ndarray  # as in Regions
    classes: list[str]
    path: str


class Document(NamedTuple):
    title: str | None
    text: str | None
    photos: Sequence[Photo] = ()
    key: bytes | None = None  # another text's key, so that a network draws the same random rows as for that text
    unread: int = 0  # characters that were cut from its end, where no ranker reads. They count in its length

    @property
    def whole(self) -> str:
        return "\n".join(filter(None, [self.title, self.text]))

    @property
    def text_key(self) -> bytes:
        """The hash of the text, as ingest computes it."""
        return self.key or hashlib.sha256(self.whole.encode()).digest()[: KEY.byte_width]


@dataclass(frozen=True)
class Scorer:
    ranker: Ranker
    text: TextSettings
    vectors: WordVectors | None
    statistics: Statistics | None = None  # of a model that reads screened texts

    @property
    def is_network(self) -> bool:
        """It does not ask for the networks' own class, which would load torch."""
        return isinstance(self.ranker, DirectRanker) and not isinstance(self.ranker, FixedRanker)

    @property
    def characters_read(self) -> int:
        """Beyond this many, a text counts only by its length."""
        return max(TEXT_CHARACTERS, self.text.max_tokens * CHARACTERS_PER_TOKEN)

    def examples(self, product: Document, reviews: Sequence[Document]) -> Examples:
        documents = [product, *reviews]
        texts = pa.array([document.whole for document in documents], pa.string())
        features = {photo.key: photo.features for document in documents for photo in document.photos}

        def regions_of(keys: pa.Array) -> tuple[np.ndarray, np.ndarray]:
            photos = [features[key] for key in keys.to_pylist()]
            return np.array([len(photo) for photo in photos]), np.concatenate(photos)

        described = Documents(
            texts=texts,
            lengths=pa.array([len(document.whole) + document.unread for document in documents]),
            text_keys=[document.text_key for document in documents],
            sentences=tokenized(texts, self.text),
            photo_keys=pa.array([[photo.key for photo in document.photos] for document in documents], pa.list_(KEY)),
        )
        vectors_of = self.vectors.lookup if self.vectors else None
        examples = build_examples(described, np.zeros(len(reviews), np.int64), vectors_of, regions_of)
        return with_contents(examples, screened_table(texts[1:], self.statistics)) if self.statistics else examples

    def scores(self, product: Document, reviews: Sequence[Document], stars: np.ndarray) -> np.ndarray:
        signals = self.ranker.signals(self.examples(product, reviews))
        return self.ranker.finish(signals, stars).astype(float)
