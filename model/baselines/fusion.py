"""A fusion model of the MCR kind: one side attends to the other, and the fused states are pooled and regressed on.

It fuses the pairs that PREMISE matches, from the same inputs and at the same sizes. It is our own model, not MCR.
"""

import numpy as np
import torch
from torch import Tensor, nn

from model.baselines.controls import DocumentGRU, pooled
from model.examples import Inputs
from model.networks.batches import Batch
from model.networks.gathering import padded, pick
from model.networks.network import Standardise
from model.networks.settings import NetworkSettings

Padded = tuple[Tensor, Tensor]


class CrossAttention(nn.Module):
    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        # The added key gives a review something to attend to where the other side is empty.
        self.attention = nn.MultiheadAttention(size, heads, batch_first=True, add_bias_kv=True)
        self.fuse = nn.Sequential(nn.Linear(4 * size, size), nn.ReLU())

    def forward(self, own: Padded, other: Padded) -> Tensor:
        rows, real = own
        keys, real_keys = other
        seen = self.attention(rows, keys, keys, key_padding_mask=~real_keys, need_weights=False)[0]
        return pooled(self.fuse(torch.cat([rows, seen, rows * seen, rows - seen], dim=2)), real)


class Fusion(DocumentGRU):
    def __init__(self, settings: NetworkSettings, inputs: Inputs) -> None:
        super().__init__(settings, inputs)
        size = settings.text_size
        self.uses_photos = inputs.region_size > 0
        pair_count = 3 if self.uses_photos else 1
        self.fusions = nn.ModuleList(CrossAttention(size, settings.heads) for _ in range(pair_count))
        fused = 2 * size * (1 + len(self.fusions))
        self.head = nn.Sequential(nn.Linear(fused, settings.shared_size), nn.ReLU(), nn.Linear(settings.shared_size, 1))
        if self.uses_photos:
            self.sides = nn.ModuleList(Standardise(inputs.region_size) for _ in range(2))
            self.region_embedding = nn.Linear(inputs.region_size, size)

    def calibrate(self, batch: Batch) -> None:
        super().calibrate(batch)
        if self.uses_photos:
            for side, regions in zip(self.sides, batch.regions, strict=True):
                side.calibrate(regions)  # type: ignore[operator]

    def forward(self, batch: Batch, blank: np.ndarray | None = None) -> Tensor:
        product_text, review_text = _by_review(self.states(batch), batch.text.item_counts, batch)
        pairs = [(review_text, product_text)]
        if self.uses_photos:
            regions = torch.cat([side(rows) for side, rows in zip(self.sides, batch.regions, strict=True)])
            photos = padded(self.region_embedding(regions), batch.photos.item_counts)
            product_photos, review_photos = _by_review(photos, batch.photos.item_counts, batch)
            pairs += [(review_photos, review_text), (review_photos, product_photos)]
        fused = [fusion(*pair) for fusion, pair in zip(self.fusions, pairs, strict=True)]
        return self.head(torch.cat([pooled(*review_text), *fused], dim=1))[:, 0]


def _by_review(documents: Padded, sizes: np.ndarray, batch: Batch) -> tuple[Padded, Padded]:
    """Returns the rows of each review's product, and of the review, each with no more padding than it needs."""

    def side(which: np.ndarray) -> Padded:
        rows, real = (pick(part, which) for part in documents)
        most = max(1, int(sizes[which].max()))
        return rows[:, :most], real[:, :most]

    return side(batch.product_of), side(batch.reviews)
