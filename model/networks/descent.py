"""Gradient descent within a step budget, keeping the weights that did best on dev."""

import copy
import itertools
import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from model.device import best_device
from model.errors import UserError
from model.examples import Examples, Sample, TrainingData, Window
from model.networks.batches import Batch, batch_of
from model.networks.network import Network
from model.premise.settings import TrainingSettings
from model.progress import Progress, log

CALIBRATION_REVIEWS = 2000

N = TypeVar("N", bound=Network)
# A merit, the higher the better, and the same in words.
Check = Callable[[], tuple[float, str]]


def prepared(build: Callable[[], N], data: TrainingData, settings: TrainingSettings) -> tuple[N, np.random.Generator]:
    """A seeded, calibrated network on the best device, and the generator for the rest of its training."""
    device = best_device()
    if device.type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
    torch.manual_seed(settings.seed)
    random = np.random.default_rng(settings.seed)
    network = build().to(device)
    examples = data.train[0].load().examples
    network.calibrate(batch_of(examples, random.permutation(len(examples.reviews))[:CALIBRATION_REVIEWS], device))
    return network, random


def descend(network: Network, losses: Iterator[Tensor], check: Check | None, settings: TrainingSettings) -> None:
    optimiser = torch.optim.Adam(network.parameter_groups(), settings.learning_rate)
    log.info("train: on %s, for at most %d steps", network.device.type, settings.max_steps)
    progress = Progress("train", "steps", settings.max_steps)
    best, best_step, best_weights = -math.inf, 0, None
    recent = []
    for step in range(1, settings.max_steps + 1):
        network.train()
        loss = next(losses)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        recent.append(loss.detach())
        progress.reach(step)
        if step % settings.dev_every and step < settings.max_steps:
            continue

        mean_loss, recent = torch.stack(recent).mean().item(), []
        if not math.isfinite(mean_loss):
            raise UserError(f"Training diverged by step {step}. Lower training.learning_rate.")
        merit, shown = check() if check else (None, "no dev products")
        log.info("train: step %d, loss %.4f, %s", step, mean_loss, shown)
        if merit is not None and merit > best:
            best, best_step, best_weights = merit, step, copy.deepcopy(network.state_dict())
        elif merit is not None and step - best_step >= settings.patience * settings.dev_every:
            break

    if best_weights is not None:
        log.info("train: keeping the weights of step %d, the best on dev", best_step)
        network.load_state_dict(best_weights)


def turns(windows: Sequence[Window], settings: TrainingSettings) -> Iterator[tuple[int, Sample, int]]:
    """Each window's number, sample and steps, for ever. Windows share each stretch between dev checks by their size."""
    total = sum(window.reviews for window in windows)
    for number, window in itertools.cycle(enumerate(windows)):
        yield number, window.load(), math.ceil(settings.dev_every * window.reviews / total)


def drawn_batch(
    network: Network, examples: Examples, reviews: np.ndarray, settings: TrainingSettings, random: np.random.Generator
) -> tuple[Batch, np.ndarray]:
    """A network's arguments in training, where the refinement draws afresh and some descriptions are hidden."""
    batch = batch_of(examples, reviews, network.device)
    text, photos = random.integers(2**64, size=(2, len(batch.text.seeds)), dtype=np.uint64)
    batch = replace(batch, text=replace(batch.text, seeds=text), photos=replace(batch.photos, seeds=photos))
    return batch, random.random(batch.products) < settings.blank_products
