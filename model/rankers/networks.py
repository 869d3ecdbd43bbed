"""The neural rankers: PREMISE, and the networks that it is compared with."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from safetensors.torch import load_file, save

from model.baselines.controls import GruControl
from model.baselines.fusion import Fusion
from model.device import best_device
from model.examples import Examples, Inputs, TrainingData
from model.gpu_memory import needing_gpu_memory
from model.networks.network import Network
from model.networks.scoring import logits_of
from model.networks.settings import NetworkSettings
from model.premise.network import Premise
from model.premise.training import train
from model.rankers.interface import DirectRanker, Hyperparameters


class NetworkRanker(DirectRanker):
    network_class: ClassVar[Any]

    def __init__(self, network: Network) -> None:
        self.network = network

    @property
    def uses_photos(self) -> bool:
        return self.network.uses_photos

    @property
    def pairs(self) -> list[str]:
        return self.network.pairs

    @classmethod
    def fit(cls, data: TrainingData, hyperparameters: Hyperparameters) -> Self:
        def build() -> Network:
            return cls.network_class(hyperparameters.network, data.inputs, *cls.new_parts(hyperparameters))

        return cls(train(build, data, hyperparameters.training, hyperparameters.checkpoint))

    @classmethod
    def new_parts(cls, hyperparameters: Hyperparameters) -> list[Any]:
        """Returns the arguments that the network takes after its settings and inputs."""
        return []

    @classmethod
    def stored_parts(cls, folder: Path) -> list[Any]:
        return []

    @classmethod
    def load(cls, folder: Path) -> Self:
        shape = json.loads((folder / "network.json").read_text())
        settings = NetworkSettings(**shape["settings"] | {"scales": tuple(shape["settings"]["scales"])})
        network = cls.network_class(settings, Inputs(**shape["inputs"]), *cls.stored_parts(folder))
        network.load_state_dict(load_file(folder / "weights.safetensors"))
        with needing_gpu_memory("the model"):
            return cls(network.to(best_device()))

    def save(self, folder: Path) -> None:
        shape = {"settings": asdict(self.network.settings), "inputs": asdict(self.network.inputs)}
        (folder / "network.json").write_text(json.dumps(shape, indent=2))
        # Copied, because an encoder may tie two weights, and the format refuses shared memory.
        weights = {name: tensor.cpu().contiguous().clone() for name, tensor in self.network.state_dict().items()}
        (folder / "weights.safetensors").write_bytes(save(weights))
        self.network.save_extras(folder)

    def score(self, examples: Examples) -> np.ndarray:
        return logits_of(self.network, examples)


class PremiseRanker(NetworkRanker):
    network_class = Premise


class GruRanker(NetworkRanker):
    network_class = GruControl


class FusionRanker(NetworkRanker):
    network_class = Fusion
