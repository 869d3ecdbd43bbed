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

from model.device import best_device, training_precision
from model.errors import UserError
from model.examples import Examples, Sample, TrainingData, Window
from model.networks.batches import Batch, batch_of
from model.networks.checkpoint import Checkpoint
from model.networks.network import Network
from model.networks.settings import TrainingSettings
from model.progress import Progress, log

CALIBRATION_REVIEWS = 2000

N = TypeVar("N", bound=Network)
# Figures on dev, and the same in words. The first is the merit: the higher, the better.
Check = Callable[[], tuple[list[float], str]]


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


def train_loop(
    network: Network,
    losses: Iterator[Tensor],
    check: Check | None,
    settings: TrainingSettings,
    checkpoint: Checkpoint | None = None,
) -> list[float]:
    """The figures of the best dev check, if there was one. `losses` starts after the checkpoint's step."""
    checkpoint = checkpoint or Checkpoint(None, network, np.random.default_rng(settings.seed))
    state = checkpoint.state
    optimiser = optimiser_of(network, settings)
    optimiser.load_state_dict(optimiser.state_dict() | {"state": checkpoint.moments})
    log.info("train: on %s, for at most %d steps", network.device.type, settings.max_steps)
    progress = Progress("train", "steps", settings.max_steps)
    while not state.finished:
        network.train()
        recent = []
        for _ in range(min(settings.dev_every, settings.max_steps - state.step)):
            recent.append(take_step(network, optimiser, losses))
            state.step += 1
            progress.reach(state.step)

        mean_loss = torch.stack(recent).mean().item()
        if not math.isfinite(mean_loss):
            raise UserError(f"Training diverged by step {state.step}. Lower training.learning_rate.")
        figures, shown = check() if check else ([], "no dev products")
        log.info("train: step %d, loss %.4f, %s", state.step, mean_loss, shown)
        if figures and figures[0] > (state.best_figures or [-math.inf])[0]:
            state.best_step, state.best_figures = state.step, [float(figure) for figure in figures]
            checkpoint.best_weights = copy.deepcopy(network.state_dict())
        stale = bool(figures) and state.step - state.best_step >= settings.patience * settings.dev_every
        state.finished = stale or state.step >= settings.max_steps
        checkpoint.save(optimiser)

    if checkpoint.best_weights:
        log.info("train: keeping the weights of step %d, the best on dev", state.best_step)
        network.load_state_dict(checkpoint.best_weights)
    return state.best_figures


def optimiser_of(network: Network, settings: TrainingSettings) -> torch.optim.Optimizer:
    return torch.optim.Adam(network.parameter_groups(), settings.learning_rate, fused=True)


def take_step(network: Network, optimiser: torch.optim.Optimizer, losses: Iterator[Tensor]) -> Tensor:
    with training_precision(network.device):
        loss = next(losses)
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return loss.detach()


def turns(windows: Sequence[Window], settings: TrainingSettings, done: int) -> Iterator[tuple[int, Sample, int]]:
    """Each window's number, sample and steps, for ever, from `done` steps on.

    Windows share each stretch between dev checks by their size.
    """
    total = sum(window.reviews for window in windows)
    for number, window in itertools.cycle(enumerate(windows)):
        steps = math.ceil(settings.dev_every * window.reviews / total)
        if steps > done:
            yield number, window.load(), steps - done
        done = max(0, done - steps)


def drawn_batch(
    network: Network, examples: Examples, reviews: np.ndarray, settings: TrainingSettings, random: np.random.Generator
) -> tuple[Batch, np.ndarray]:
    """A network's arguments in training, where the refinement draws afresh and some descriptions are hidden."""
    batch = batch_of(examples, reviews, network.device)
    text, photos = random.integers(2**64, size=(2, len(batch.text.seeds)), dtype=np.uint64)
    batch = replace(batch, text=replace(batch.text, seeds=text), photos=replace(batch.photos, seeds=photos))
    return batch, random.random(batch.products) < settings.blank_products
