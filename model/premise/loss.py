"""Equations 6 to 8: cross-entropy between the softmax of the labels and that of the sigmoid outputs."""

from torch import Tensor


def listwise_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Both are [products, reviews in a list]. The sum over products is divided by their number."""
    return -(labels.softmax(1) * logits.sigmoid().log_softmax(1)).sum(1).mean()
