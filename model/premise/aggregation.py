"""Equations 1 to 3: a Transformer reads each group behind a [CLS] head.

The head's output stands for the group at the next scale. The other outputs are the group's n-grams.
Groups attend in runs of equal size, so nothing is padded or masked. A run is [length, groups]: with the place
outermost, its groups and attention heads form one batch of matrices without being copied.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from model.device import sent
from model.networks.dense import Dense, dense, filled, is_rounded
from model.networks.gathering import blocks, end_to_end, pick, picks
from model.networks.settings import NetworkSettings
from model.ragged import positions_of, starts_of

# Later places share the last position's embedding.
POSITIONS = 128
# A block may have a group more, and is filled up to 4,096 rows.
BLOCK_ROWS = 4000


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
        """Applies the layer to `rows`, which holds runs of the shapes in `runs` and then spare rows."""
        sizes = [*map(math.prod, runs)]
        *projected, spare = dense(rows, *by_head).split([*sizes, len(rows) - sum(sizes)])
        attended = []
        for run, (length, groups) in zip(projected, runs, strict=True):
            if is_rounded(run):
                run = run.float()  # Matrices as small as a sentence's gain nothing from bfloat16.
            query, key, value = (
                part.transpose(0, 1) for part in run.view(length, groups * self.heads, 3, -1).unbind(2)
            )
            # On sentences, this is twice as fast as scaled_dot_product_attention. So is a softmax down the columns.
            attention = torch.bmm(key, query.mT).softmax(1).mT
            mixed = torch.bmm(attention, value).to(rows.dtype)
            attended.append(mixed.transpose(0, 1).reshape(length * groups, -1))
        attended.append(rows.new_zeros(len(spare), rows.shape[1]))
        rows = self.attention_norm(self.attention_out(torch.cat(attended)).add_(rows))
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
        if len(vectors) == 0:
            vectors = vectors.new_zeros(1, vectors.shape[1])  # For the [CLS] slots of empty groups to gather.
        # Each group's [CLS] and then its items get a slot.
        heads = starts_of(sizes + 1)
        sources = np.insert(items, starts_of(sizes), 0)
        places = positions_of(sizes + 1).clip(max=POSITIONS - 1)
        runs = [_runs(heads[groups], sizes[groups] + 1) for groups in blocks(sizes + 1, BLOCK_ROWS, vectors.device)]
        slots = [filled(np.concatenate(block, axis=None)) for block in runs]
        by_head = [layer.by_head() for layer in self.layers]  # type: ignore[operator]
        # A [CLS] slot gathers any row, times zero. Its vector comes with its position, which spares a copy of all.
        added = nn.functional.pad(self.head.to(vectors.dtype), (0, 0, 0, POSITIONS - 1))
        if self.positions is not None:
            added = added + self.positions.to(vectors.dtype)

        def encoded(rows: Tensor, block: np.ndarray, block_runs: list[np.ndarray]) -> Tensor:
            is_item = sent(places[block, None] > 0, rows.device).to(rows.dtype)
            rows = pick(added, places[block]).addcmul_(rows, is_item)
            for layer, projection in zip(self.layers, by_head, strict=True):
                rows = layer(rows, [run.shape for run in block_runs], projection)
            return rows

        # A spare row repeats the slot of an earlier one.
        slot_of = np.concatenate(slots)
        row_of = np.full(len(sources), len(slot_of))
        np.minimum.at(row_of, slot_of, np.arange(len(slot_of)))
        outputs = map(encoded, picks(vectors, [sources[block] for block in slots]), slots, runs)
        return end_to_end(outputs, len(slot_of)), row_of[heads], np.delete(row_of, heads)


def _runs(heads: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
    """Returns the slots of each run of equally long groups, as [length, groups]."""
    return [np.arange(length)[:, None] + heads[lengths == length] for length in np.unique(lengths)]
