"""Equations 1 to 3: a Transformer reads each group behind a [CLS] head.

The head's output stands for the group at the next scale. The other outputs are the group's n-grams.
Groups attend in runs of equal size, so nothing is padded or masked. A run is [length, groups]: with the place
outermost, its groups and attention heads form one batch of matrices without being copied.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from model.networks.dense import Dense, dense, is_rounded
from model.networks.gathering import blocks, pick, picks
from model.networks.settings import NetworkSettings
from model.ragged import starts_of

# Later places share the last position's embedding.
POSITIONS = 128
BLOCK_ROWS = 1024
# In bfloat16, rows take half the cache, and each product first has to convert and rearrange its weights.
ROUNDED_BLOCK_ROWS = 4096


class TransformerLayer(nn.Module):
    """A post-norm Transformer encoder layer that works on unpadded runs of groups."""

    def __init__(self, size: int, heads: int, feedforward_size: int) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = nn.Linear(size, 3 * size)
        self.attention_out = Dense(size, size)
        self.attention_norm = nn.LayerNorm(size)
        self.feedforward = nn.Sequential(
            Dense(size, feedforward_size), nn.ReLU(inplace=True), Dense(feedforward_size, size)
        )
        self.feedforward_norm = nn.LayerNorm(size)

    def by_head(self) -> list[Tensor]:
        """Returns the weight and bias, rearranged to give each head's scaled query, key and value side by side."""
        arranged = []
        for parameter in self.query_key_value.parameters():
            query, key, value = parameter.unflatten(0, (3, self.heads, -1))
            arranged.append(torch.cat([query / query.shape[1] ** 0.5, key, value], dim=1).flatten(0, 1))
        return arranged

    def forward(self, rows: Tensor, runs: list[tuple[int, ...]], by_head: list[Tensor]) -> Tensor:
        """Applies the layer to `rows`, which holds runs of the shapes in `runs`, one after another."""
        projected = dense(rows, *by_head)
        if is_rounded(rows):
            projected = projected.float()  # Matrices as small as a sentence's gain nothing from bfloat16.
        attended = []
        for run, (length, groups) in zip(projected.split([*map(math.prod, runs)]), runs, strict=True):
            query, key, value = (
                part.transpose(0, 1) for part in run.view(length, groups * self.heads, 3, -1).unbind(2)
            )
            # On sentences, this is twice as fast as scaled_dot_product_attention. So is a softmax down the columns.
            attention = torch.bmm(key, query.mT).softmax(1).mT
            mixed = torch.bmm(attention, value)
            attended.append(mixed.transpose(0, 1).reshape(length * groups, -1))
        rows = self.attention_norm(self.attention_out(torch.cat(attended).to(rows.dtype)).add_(rows))
        return self.feedforward_norm(self.feedforward(rows).add_(rows))


class Aggregation(nn.Module):
    """One aggregation layer. With `ordered`, as for text, it adds position embeddings."""

    def __init__(self, size: int, settings: NetworkSettings, ordered: bool) -> None:
        super().__init__()
        self.head = nn.Parameter(0.02 * torch.randn(1, size))
        self.positions = nn.Parameter(0.02 * torch.randn(POSITIONS, size)) if ordered else None
        self.layers = nn.ModuleList(
            TransformerLayer(size, settings.heads, settings.feedforward_size) for _ in range(settings.layers)
        )

    def forward(self, vectors: Tensor, items: np.ndarray, sizes: np.ndarray) -> tuple[Tensor, np.ndarray, np.ndarray]:
        """Returns the output rows, the row of each group's [CLS] head, and the row of each item.

        `items` are rows of `vectors`, in groups that lie end to end.
        """
        if len(sizes) == 0:
            return vectors[:0], items, items
        # Each group's [CLS] and then its items get a slot.
        heads = starts_of(sizes + 1)
        sources = np.insert(items + 1, starts_of(sizes), 0)
        block_rows = ROUNDED_BLOCK_ROWS if is_rounded(vectors) else BLOCK_ROWS
        runs = [_runs(heads[groups], sizes[groups] + 1) for groups in blocks(sizes + 1, block_rows, vectors.device)]
        slots = [np.concatenate(block, axis=None) for block in runs]
        inputs = picks(torch.cat([self.head.to(vectors.dtype), vectors]), [sources[block] for block in slots])
        places = np.minimum(np.arange(len(sources)) - np.repeat(heads, sizes + 1), POSITIONS - 1)
        by_head = [layer.by_head() for layer in self.layers]  # type: ignore[operator]
        positions = None if self.positions is None else self.positions.to(vectors.dtype)

        outputs = []
        for rows, block, block_runs in zip(inputs, slots, runs, strict=True):
            if positions is not None:
                rows = pick(positions, places[block]).add_(rows)
            for layer, projection in zip(self.layers, by_head, strict=True):
                rows = layer(rows, [run.shape for run in block_runs], projection)
            outputs.append(rows)
        row_of = np.empty(len(sources), np.int64)
        row_of[np.concatenate(slots)] = np.arange(len(sources))
        return torch.cat(outputs), row_of[heads], np.delete(row_of, heads)


def _runs(heads: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
    """Returns the slots of each run of equally long groups, as [length, groups]."""
    return [np.arange(length)[:, None] + heads[lengths == length] for length in np.unique(lengths)]
