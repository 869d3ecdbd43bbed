"""Turns examples into a network's input. Nothing is padded, and sizes are kept on the host."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor

from model.device import sent
from model.examples import Examples
from model.networks.gathering import pick
from model.ragged import owners_of


@dataclass(frozen=True)
class Modality:
    """Tokens in sentences, or regions in photos, for every document of a batch."""

    vectors: Tensor  # [rows, size], in any order. The tokens of one word share a row
    rows: np.ndarray  # each item's row in `vectors`
    group_sizes: np.ndarray  # items in each sentence or photo
    document_sizes: np.ndarray  # sentences or photos in each document
    seeds: np.ndarray  # one for each document, for the refinement's random rows

    @property
    def items(self) -> Tensor:
        return pick(self.vectors, self.rows)

    @property
    def item_counts(self) -> np.ndarray:
        """The number of tokens or regions in each document."""
        sizes = self.document_sizes
        return np.bincount(owners_of(sizes), self.group_sizes, len(sizes)).astype(np.int64)


@dataclass(frozen=True)
class Batch:
    """A batch of documents: first `products` products, then their reviews."""

    text: Modality
    photos: Modality
    products: int
    product_of: np.ndarray  # each review's product
    words: pa.Array
    word_of: np.ndarray  # for each token

    @property
    def reviews(self) -> np.ndarray:
        """The reviews' numbers among the documents."""
        return self.products + np.arange(len(self.product_of))

    @property
    def tokens(self) -> pa.Array:
        return self.words.take(self.word_of)

    @property
    def regions(self) -> tuple[Tensor, Tensor]:
        """The products' region features, and the reviews'."""
        items = self.photos.items
        boundary = self.photos.item_counts[: self.products].sum()
        return items[:boundary], items[boundary:]


def batch_of(examples: Examples, reviews: np.ndarray, device: torch.device) -> Batch:
    """Builds a batch of these reviews and their products on the device."""
    products, product_of = np.unique(examples.product_of[reviews], return_inverse=True)
    columns = examples.products.column_names  # Screened reviews have more.
    documents = pa.concat_tables([examples.products.take(products), examples.reviews.select(columns).take(reviews)])
    return Batch(
        _modality(documents["sentences"], documents["text_seed"], examples.word_vectors, device),
        _modality(documents["photos"], documents["photo_seed"], examples.region_features, device),
        len(products),
        product_of,
        examples.words,
        pc.list_flatten(documents["sentences"], recursive=True).to_numpy(),
    )


def _modality(
    documents: pa.ChunkedArray, seeds: pa.ChunkedArray, vectors: np.ndarray, device: torch.device
) -> Modality:
    groups = pc.list_flatten(documents)
    items = pc.list_flatten(groups).combine_chunks().dictionary_encode()
    return Modality(
        sent(vectors[items.dictionary.to_numpy()], device).float(),
        items.indices.to_numpy().astype(np.int64),
        pc.list_value_length(groups).to_numpy().astype(np.int64),
        pc.list_value_length(documents).to_numpy().astype(np.int64),
        seeds.to_numpy(),
    )
