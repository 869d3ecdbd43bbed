"""Gathers rows by index. Indices are computed on the host, which therefore never has to wait for a GPU."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from model.device import sent
from model.ragged import starts_of


def pick(rows: Tensor, index: np.ndarray) -> Tensor:
    """Returns rows[index]. Unlike indexing, index_select adds up its gradient in a repeatable order on CPU."""
    chosen = rows.index_select(0, sent(index.ravel(), rows.device))
    return chosen if index.ndim == 1 else chosen.view(*index.shape, *rows.shape[1:])


def picks(rows: Tensor, indices: Sequence[np.ndarray]) -> Iterable[Tensor]:
    """Yields rows[index] for each index. Each is gathered just before its use, so that it is still in the cache."""
    needs_gradient = rows.requires_grad and torch.is_grad_enabled()
    if len(indices) < 2 or not needs_gradient:
        return (pick(rows, index) for index in indices)
    # Gathered at once, since each separate gather would have a gradient as large as `rows`.
    together = pick(rows, np.concatenate(indices, axis=None)).split([index.size for index in indices])
    return (part.view(*index.shape, *rows.shape[1:]) for part, index in zip(together, indices, strict=True))


def end_to_end(parts: Iterable[Tensor], rows: int) -> Tensor:
    """Concatenates parts with `rows` rows in all. Each is copied while it is in the cache, and its memory is reused."""
    if torch.is_grad_enabled():
        # Each separate write would have a gradient as large as the whole.
        return torch.cat(list(parts))
    start = 0
    for part in parts:
        if start == 0:
            whole = part.new_empty(rows, *part.shape[1:])
        whole[start : start + len(part)] = part
        start += len(part)
    return whole


def within(order: np.ndarray, sizes: np.ndarray, budget: int) -> list[np.ndarray]:
    """Cuts `order` into stretches whose sizes add up to about the budget."""
    stretch_of = starts_of(sizes[order]) // budget
    return np.split(order, np.flatnonzero(np.diff(stretch_of)) + 1)


def blocks(sizes: np.ndarray, cached: int, device: torch.device) -> list[np.ndarray]:
    """Sorts groups into blocks of similar size: about `cached` rows a block on one thread, one block on a GPU."""
    order = np.argsort(sizes, kind="stable")
    if device.type != "cpu":
        return [order]
    # Threads share a block, and wait for each other after every operation, so they need few and large ones.
    return within(order, sizes, cached * torch.get_num_threads() ** 2)
