"""Logits for any number of reviews, in batches."""

import numpy as np
import torch

from model.examples import Examples
from model.networks.batches import batch_of
from model.networks.network import Network

BATCH_REVIEWS = 128


def logits_of(network: Network, examples: Examples, batch_reviews: int = BATCH_REVIEWS) -> np.ndarray:
    network.eval()
    # By product, so that each is encoded about once; then by length, so that little is padded.
    order = np.lexsort((examples.reviews["length"].to_numpy(), examples.product_of))
    logits = np.empty(len(order), np.float32)
    with torch.inference_mode():
        for start in range(0, len(order), batch_reviews):
            reviews = order[start : start + batch_reviews]
            logits[reviews] = network(batch_of(examples, reviews, network.device)).cpu().numpy()
    return logits
