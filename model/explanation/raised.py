"""Tells which of a product's topics a text raises in meaning, whatever its words."""

import numpy as np

# A passage raises a topic if it comes this near it, as a share of how near the topic's own quotes usually do.
LEAST_NEARNESS = 0.5


def raised_by(passages: np.ndarray, quotes: np.ndarray, labels: np.ndarray) -> set[str]:
    """The first two are vectors, and `labels` has each quote's topic."""
    if not len(passages) or not len(quotes):
        return set()
    # What all the quotes share is the product, and no topic.
    centre = quotes.mean(0)
    passages, quotes = _directions(passages - centre), _directions(quotes - centre)
    raised = set()
    for label in np.unique(labels).tolist():
        topic = quotes[labels == label].mean(0)
        if (passages @ topic).max() >= LEAST_NEARNESS * (topic @ topic):
            raised.add(label)
    return raised


def _directions(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
