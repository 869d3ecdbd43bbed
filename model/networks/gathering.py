"""Rows by index. Indices are worked out on the host, which therefore never has to wait for a GPU."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from model.device import sent
from model.ragged import padded_index, starts_of


def pick(rows: Tensor, index: np.ndarray) -> Tensor:
    """rows[index]. Unlike indexing, index_select adds up its gradient in a repeatable order on CPU."""
    chosen = rows.index_select(0, sent(index.ravel(), rows.device))
    return chosen if index.ndim == 1 else chosen.view(*index.shape, *rows.shape[1:])


def picks(rows: Tensor, indices: Sequence[np.ndarray]) -> Iterable[Tensor]:
    """rows[index] for each index, gathered just before its use, so that it is still in the cache."""
    if len(indices) < 2 or not (rows.requires_grad and torch.is_grad_enabled()):
        return (pick(rows, index) for index in indices)
    # Each gathering would have a gradient as large as `rows`.
    together = pick(rows, np.concatenate(indices, axis=None)).split([index.size for index in indices])
    return (part.view(*index.shape, *rows.shape[1:]) for part, index in zip(together, indices, strict=True))


def padded(items: Tensor, sizes: np.ndarray) -> tuple[Tensor, Tensor]:
    """Groups that lie end to end as [groups, greatest size or 1, size], and which rows are not padding."""
    index, real = padded_index(starts_of(sizes), sizes)
    if not real.any():
        return items.new_zeros(len(sizes), 1, items.shape[1]), items.new_zeros(len(sizes), 1, dtype=torch.bool)
    return pick(items, index), sent(real, items.device)


def within(order: np.ndarray, sizes: np.ndarray, budget: int) -> list[np.ndarray]:
    """`order` cut into stretches whose sizes add up to about the budget."""
    return np.split(order, np.flatnonzero(np.diff(starts_of(sizes[order]) // budget)) + 1)


def blocks(sizes: np.ndarray, cached: int, device: torch.device) -> list[np.ndarray]:
    """Groups of like size, to be worked on together: about `cached` rows on one thread, and all on a GPU."""
    order = np.argsort(sizes, kind="stable")
    # Threads share a block, and wait for each other after every operation, so they need few and large ones.
    return within(order, sizes, cached * torch.get_num_threads() ** 2) if device.type == "cpu" else [order]
