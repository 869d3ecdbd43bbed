"""Saves all that an interrupted training needs to resume exactly, in one safetensors file."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from model.networks.network import Network
from model.progress import log

FILE = "checkpoint.safetensors"


@dataclass
class TrainingState:
    """How far a training has come. The step also determines which window is next."""

    step: int = 0
    finished: bool = False
    best_step: int = 0
    best_figures: list[float] = field(default_factory=list)  # that step's dev metrics, the selection metric first


class Checkpoint:
    """A training's saved state. Creating one restores the network and the random generators from `folder`."""

    def __init__(self, folder: Path | None, network: Network, random: np.random.Generator) -> None:
        self.folder = folder
        self.network = network
        self.random = random
        self.state = TrainingState()
        self.best_weights: dict[str, Tensor] = {}
        self.moments: dict[int, dict[str, Tensor]] = {}  # the optimiser's, by parameter
        if folder is not None and (folder / FILE).exists():
            self._resume(folder / FILE)

    def save(self, optimiser: torch.optim.Optimizer) -> None:
        """Writes the checkpoint atomically. Without a folder, it does nothing."""
        if self.folder is None:
            return
        from safetensors.torch import save

        generators = {"cpu": torch.get_rng_state()}
        if self.network.device.type == "cuda":
            generators["cuda"] = torch.cuda.get_rng_state()
        parts = {"weights": self.network.state_dict(), "best": self.best_weights, "random": generators}
        parts |= {str(number): moments for number, moments in optimiser.state_dict()["state"].items()}
        tensors = {}
        for part, named in parts.items():
            for name, tensor in named.items():
                # Copied, because an encoder may tie two weights, and the format refuses shared memory.
                tensors[f"{part}/{name}"] = tensor.cpu().contiguous().clone()
        saved = json.dumps({"standing": asdict(self.state), "random": self.random.bit_generator.state})
        self.folder.mkdir(parents=True, exist_ok=True)
        unfinished = self.folder / f"{FILE}.part"
        with unfinished.open("wb") as file:
            file.write(save(tensors, {"state": saved, "digest": _digest(saved, tensors)}))
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(self.folder / FILE)

    def _resume(self, path: Path) -> None:
        from safetensors import SafetensorError

        try:
            saved, parts = _read(path)
            if _shapes(parts["weights"]) != _shapes(self.network.state_dict()):
                raise ValueError("it is of another network")
            state = TrainingState(**saved["standing"])
        except (SafetensorError, OSError, ValueError, KeyError, TypeError) as error:
            log.warning("train: starting afresh, since the checkpoint %s cannot be used: %s", path, error)
            return
        self.state = state
        self.best_weights = parts.get("best", {})
        self.moments = {int(part): moments for part, moments in parts.items() if part.isdigit()}
        self.network.load_state_dict(parts["weights"])
        self.random.bit_generator.state = saved["random"]
        torch.set_rng_state(parts["random"]["cpu"])
        if self.network.device.type == "cuda" and "cuda" in parts["random"]:
            torch.cuda.set_rng_state(parts["random"]["cuda"])
        log.info("train: resuming from the checkpoint of step %d", state.step)


def _read(path: Path) -> tuple[dict[str, Any], dict[str, dict[str, Tensor]]]:
    """Returns a checkpoint's JSON state and its tensors by part. Raises ValueError if it is damaged."""
    from safetensors import safe_open

    with safe_open(path, "pt") as file:
        notes = file.metadata() or {}
        names = file.keys()
        # Copied out of the mapped file, which the next save replaces.
        tensors = {name: file.get_tensor(name).clone() for name in names}
    if notes.get("digest") != _digest(notes.get("state", ""), tensors):
        raise ValueError("it is damaged")
    parts: dict[str, dict[str, Tensor]] = {}
    for key, tensor in tensors.items():
        part, name = key.split("/", 1)
        parts.setdefault(part, {})[name] = tensor
    return json.loads(notes["state"]), parts


def _digest(saved: str, tensors: dict[str, Tensor]) -> str:
    """Returns a checksum. The format itself detects a truncated file, but not a changed byte."""
    digest = hashlib.sha256(saved.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        digest.update(tensor.flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()


def _shapes(weights: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in weights.items()}
