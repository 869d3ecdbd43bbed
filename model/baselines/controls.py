"""Table 6, A: regression straight on what a GRU makes of the product's text and the review's. Nothing is matched."""

import numpy as np
import torch
from torch import Tensor, nn

from model.examples import Inputs
from model.networks.batches import Batch
from model.networks.gathering import padded, pick
from model.networks.network import Network, Standardise
from model.networks.settings import NetworkSettings
from model.premise.context import SentenceGRU


def pooled(rows: Tensor, real: Tensor) -> Tensor:
    """Pools [documents, rows, size] to [documents, 2 x size]: the mean and the maximum, or zeros without rows."""
    real = real[:, :, None]
    mean = (rows * real).sum(1) / real.sum(1).clamp(min=1)
    maximum = rows.masked_fill(~real, -torch.inf).amax(1).where(real.any(1), 0)
    return torch.cat([mean, maximum], dim=1)


class PairHead(nn.Module):
    """Scores each review by a two-layer perceptron on its product's vector and its own."""

    def __init__(self, size: int, settings: NetworkSettings) -> None:
        super().__init__()
        hidden = settings.shared_size
        self.layers = nn.Sequential(nn.Linear(2 * size, hidden), nn.ReLU(), nn.Linear(hidden, 1))

    def forward(self, documents: Tensor, batch: Batch) -> Tensor:
        products = pick(documents, batch.product_of)
        reviews = documents[batch.products :]
        return self.layers(torch.cat([products, reviews], dim=1))[:, 0]


class DocumentGRU(Network):
    """Reads each text whole, across its sentences."""

    def __init__(self, settings: NetworkSettings, inputs: Inputs) -> None:
        super().__init__(settings, inputs)
        self.words = Standardise(inputs.word_size)
        self.context = SentenceGRU(inputs.word_size, settings.text_size, settings.dropout)

    def calibrate(self, batch: Batch) -> None:
        self.words.calibrate(batch.text.items)

    def states(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Returns the GRU's states as [documents, most tokens, size], and a mask of those that are not padding."""
        text = batch.text
        sizes = text.item_counts
        states, rows = self.context(self.words(text.vectors), text.rows, sizes[sizes > 0])
        return padded(pick(states, rows), sizes)


class GruControl(DocumentGRU):
    def __init__(self, settings: NetworkSettings, inputs: Inputs) -> None:
        super().__init__(settings, inputs)
        self.head = PairHead(2 * settings.text_size, settings)

    def forward(self, batch: Batch, blank: np.ndarray | None = None) -> Tensor:
        return self.head(pooled(*self.states(batch)), batch)
