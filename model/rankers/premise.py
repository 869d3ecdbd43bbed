"""PREMISE as a ranker."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from safetensors.torch import load_file, save

from model.device import best_device
from model.examples import Examples, Inputs, TrainingData
from model.premise.network import Premise
from model.premise.scoring import logits_of
from model.premise.settings import NetworkSettings, TrainingSettings
from model.premise.training import train


class PremiseRanker:
    name: ClassVar[str] = "premise"

    def __init__(self, network: Premise) -> None:
        self.network = network

    @property
    def uses_photos(self) -> bool:
        return self.network.uses_photos

    @property
    def pairs(self) -> list[str]:
        return self.network.pairs

    @classmethod
    def fit(cls, data: TrainingData, network: NetworkSettings, training: TrainingSettings) -> Self:
        return cls(train(data, network, training))

    @classmethod
    def load(cls, folder: Path) -> Self:
        shape = json.loads((folder / "network.json").read_text())
        settings = NetworkSettings(**shape["settings"] | {"scales": tuple(shape["settings"]["scales"])})
        network = Premise(settings, Inputs(**shape["inputs"]))
        network.load_state_dict(load_file(folder / "weights.safetensors"))
        return cls(network.to(best_device()))

    def save(self, folder: Path) -> None:
        shape = {"settings": asdict(self.network.settings), "inputs": asdict(self.network.inputs)}
        (folder / "network.json").write_text(json.dumps(shape, indent=2))
        weights = {name: tensor.cpu() for name, tensor in self.network.state_dict().items()}
        (folder / "weights.safetensors").write_bytes(save(weights))

    def score(self, examples: Examples) -> np.ndarray:
        return logits_of(self.network, examples)
