"""Equations 1 to 3: a Transformer reads each group behind a [CLS] head.

The head's output stands for the group at the next scale. The other outputs are the group's n-grams.
Groups are sorted by size and attend in runs of equal size, so nothing is padded or masked.
"""

import numpy as np
import torch
from torch import Tensor, nn

from model.networks.batches import pick
from model.premise.settings import NetworkSettings
from model.ragged import positions_of, starts_of

# Later places share the last position's embedding.
POSITIONS = 128


class TransformerLayer(nn.Module):
    def __init__(self, size: int, heads: int, feedforward_size: int) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = nn.Linear(size, 3 * size)
        self.attention_out = nn.Linear(size, size)
        self.attention_norm = nn.LayerNorm(size)
        self.feedforward = nn.Sequential(
            nn.Linear(size, feedforward_size), nn.ReLU(inplace=True), nn.Linear(feedforward_size, size)
        )
        self.feedforward_norm = nn.LayerNorm(size)

    def forward(self, rows: Tensor, lengths: np.ndarray, counts: np.ndarray) -> Tensor:
        """`rows` holds counts[0] sequences of lengths[0], then counts[1] of lengths[1], and so on."""
        runs = self.query_key_value(rows).split((lengths * counts).tolist())
        attended = []
        for run, length, count in zip(runs, lengths.tolist(), counts.tolist(), strict=True):
            query, key, value = (part.transpose(1, 2) for part in run.view(count, length, 3, self.heads, -1).unbind(2))
            mixed = nn.functional.scaled_dot_product_attention(query, key, value)
            attended.append(mixed.transpose(1, 2).reshape(count * length, -1))
        rows = self.attention_norm(rows + self.attention_out(torch.cat(attended)))
        return self.feedforward_norm(rows + self.feedforward(rows))


class Aggregation(nn.Module):
    def __init__(self, size: int, settings: NetworkSettings, ordered: bool) -> None:
        super().__init__()
        self.head = nn.Parameter(0.02 * torch.randn(1, size))
        self.positions = nn.Parameter(0.02 * torch.randn(POSITIONS, size)) if ordered else None
        self.layers = nn.ModuleList(
            TransformerLayer(size, settings.heads, settings.feedforward_size) for _ in range(settings.layers)
        )

    def forward(self, items: Tensor, sizes: np.ndarray) -> tuple[Tensor, Tensor]:
        """The heads [groups, size] and the outputs [items, size] of groups that lie end to end."""
        if len(sizes) == 0:
            return items, items
        groups = np.argsort(sizes, kind="stable")
        lengths = sizes[groups] + 1
        places = positions_of(lengths)
        is_item = places > 0
        # Row 0 of the source is the [CLS] vector, and item i is its row i + 1.
        source = np.where(is_item, np.repeat(starts_of(sizes)[groups], lengths) + places, 0)
        rows = pick(torch.cat([self.head, items]), source)
        if self.positions is not None:
            rows = rows + pick(self.positions, np.minimum(places, POSITIONS - 1))
        for layer in self.layers:
            rows = layer(rows, *np.unique(lengths, return_counts=True))
        heads = starts_of(lengths)[np.argsort(groups)]
        outputs = np.flatnonzero(is_item)[np.argsort(source[is_item])]
        return pick(rows, heads), pick(rows, outputs)
