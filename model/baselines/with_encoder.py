"""The paper's two networks on a pretrained encoder: PREMISE+BERT (table 11), and the [CLS] control (table 6, B)."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor, nn

from model.baselines.controls import PairHead
from model.examples import Inputs
from model.networks.batches import Batch, Modality
from model.networks.encoder import Encoder
from model.networks.network import Network
from model.networks.settings import NetworkSettings
from model.premise.network import Premise


class _Encoded(Network):
    encoder: Encoder
    batch_reviews = 128

    def parameter_groups(self) -> list[dict[str, Any]]:
        return self.encoder.groups_within(self)

    def save_extras(self, folder: Path) -> None:
        self.encoder.save(folder)


class PremiseBert(_Encoded, Premise):
    """PREMISE on an encoder. The encoder's states have their context already, so a linear layer replaces the GRU."""

    def __init__(self, settings: NetworkSettings, inputs: Inputs, encoder: Encoder) -> None:
        super().__init__(settings, inputs)
        del self.words, self.context
        self.encoder = encoder
        self.dropout = nn.Dropout(settings.dropout)
        self.projection = nn.Linear(encoder.size, settings.text_size)

    def calibrate(self, batch: Batch) -> None:
        self.calibrate_regions(batch)

    def tokens(self, batch: Batch) -> Modality:
        _, pieces = self.encoder(batch)
        vectors = self.projection(self.dropout(pieces.items))
        return replace(pieces, vectors=vectors, rows=np.arange(len(pieces.rows)))


class BertCls(_Encoded):
    def __init__(self, settings: NetworkSettings, inputs: Inputs, encoder: Encoder) -> None:
        super().__init__(settings, inputs)
        self.encoder = encoder
        self.head = PairHead(encoder.size, settings)

    def forward(self, batch: Batch, blank: np.ndarray | None = None) -> Tensor:
        cls_states, _ = self.encoder(batch)
        return self.head(cls_states, batch)
