"""Examples as the network's input: no padding, with sizes kept on the host."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor

from model.examples import Examples


@dataclass(frozen=True)
class Modality:
    """Tokens in sentences, or regions in photos, for every document of a batch."""

    items: Tensor  # [items, size]
    group_sizes: np.ndarray  # items in each sentence or photo
    document_sizes: np.ndarray  # sentences or photos in each document
    seeds: np.ndarray  # one for each document, for the refinement's random rows


@dataclass(frozen=True)
class Batch:
    """The documents are `products` products followed by their reviews."""

    text: Modality
    photos: Modality
    products: int
    product_of: np.ndarray


def batch_of(examples: Examples, reviews: np.ndarray, device: torch.device) -> Batch:
    products, product_of = np.unique(examples.product_of[reviews], return_inverse=True)
    documents = pa.concat_tables([examples.products.take(products), examples.reviews.take(reviews)])
    return Batch(
        _modality(documents["sentences"], documents["text_seed"], examples.word_vectors, device),
        _modality(documents["photos"], documents["photo_seed"], examples.region_features, device),
        len(products),
        product_of,
    )


def pick(rows: Tensor, index: np.ndarray) -> Tensor:
    """rows[index]. Unlike indexing, index_select adds up its gradient in a repeatable order on CPU."""
    chosen = rows.index_select(0, torch.as_tensor(index.ravel(), device=rows.device))
    return chosen.view(*index.shape, *rows.shape[1:])


def _modality(
    documents: pa.ChunkedArray, seeds: pa.ChunkedArray, vectors: np.ndarray, device: torch.device
) -> Modality:
    groups = pc.list_flatten(documents)
    return Modality(
        torch.from_numpy(vectors[pc.list_flatten(groups).to_numpy()]).to(device).float(),
        pc.list_value_length(groups).to_numpy().astype(np.int64),
        pc.list_value_length(documents).to_numpy().astype(np.int64),
        seeds.to_numpy(),
    )
