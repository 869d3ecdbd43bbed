"""Scores any number of reviews with a network, in batches."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch

from model.device import half_precision
from model.examples import Examples
from model.gpu_memory import BatchLimit
from model.networks.batches import batch_of
from model.networks.gathering import within
from model.networks.network import Network

# Bounds a batch's memory, whatever the length of its texts.
BATCH_TOKENS = 49_152
# A region of 2,048 numbers takes the memory of about this many tokens.
REGION_TOKENS = 8
GPU_FACTOR = 8
# With so few, nearly every review is a batch by itself.
LEAST_TOKENS = 16


def logits_of(network: Network, examples: Examples, batch_reviews: int | None = None) -> np.ndarray:
    """Returns each review's logit, in the order of `examples`."""
    network.eval()
    if len(examples.reviews) == 0:
        return np.empty(0, np.float32)
    factor = 1 if network.device.type == "cpu" else GPU_FACTOR
    most_reviews = batch_reviews or factor * network.batch_reviews
    limit = BatchLimit(factor * BATCH_TOKENS, "tokens")
    return limit.fitted(
        lambda tokens: _logits(network, examples, _batches(examples, most_reviews, tokens)), LEAST_TOKENS
    )


def _logits(network: Network, examples: Examples, batches: list[np.ndarray]) -> np.ndarray:
    logits = np.empty(len(examples.reviews), np.float32)
    with torch.inference_mode(), half_precision(network.device):
        found = [network(batch_of(examples, reviews, network.device)) for reviews in batches]
    # Only here does the host wait for a GPU.
    logits[np.concatenate(batches)] = torch.cat(found).float().cpu().numpy()
    return logits


def _batches(examples: Examples, most_reviews: int, tokens: int) -> list[np.ndarray]:
    """Splits the reviews into batches of at most `most_reviews` reviews and about `tokens` tokens."""
    # By product, so that each is encoded about once; then by length, so that little is padded.
    costs = _costs(examples.reviews)
    order = np.lexsort((costs, examples.product_of))
    products, firsts = np.unique(examples.product_of[order], return_index=True)
    costs[order[firsts]] += _costs(examples.products)[products]
    batches = []
    for stretch in within(order, costs, tokens):
        batches += np.array_split(stretch, math.ceil(len(stretch) / most_reviews))
    return batches


def _costs(documents: pa.Table) -> np.ndarray:
    """Returns the memory that each document takes, counted in tokens."""
    return _items(documents["sentences"]) + REGION_TOKENS * _items(documents["photos"])


def _items(documents: pa.ChunkedArray) -> np.ndarray:
    sizes = pc.list_value_length(pc.list_flatten(documents)).to_numpy()
    return np.bincount(pc.list_parent_indices(documents).to_numpy(), sizes, len(documents)).astype(np.int64)
