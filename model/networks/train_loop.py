"""Gradient descent within a step budget, keeping the weights that did best on dev."""

import copy
import itertools
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from model.device import best_device, repeatable_kernels, training_precision
from model.errors import UserError
from model.examples import Examples, Sample, TrainingData, Window
from model.gpu_memory import needing_gpu_memory
from model.networks.batches import Batch, batch_of
from model.networks.checkpoint import Checkpoint
from model.networks.network import Network
from model.networks.settings import TrainingSettings
from model.progress import Progress, log

CALIBRATION_REVIEWS = 2000
WHAT_TO_LOWER = "Lower training.batch_products or training.negatives"

N = TypeVar("N", bound=Network)
# Evaluates on dev, and returns the metrics and a line for the log. The selection metric is first; higher is better.
Check = Callable[[], tuple[list[float], str]]


@needing_gpu_memory("training", WHAT_TO_LOWER)
def prepared(build: Callable[[], N], data: TrainingData, settings: TrainingSettings) -> tuple[N, np.random.Generator]:
    """Returns a seeded, calibrated network on the best device, and the generator for the rest of its training."""
    device = best_device()
    torch.manual_seed(settings.seed)
    random = np.random.default_rng(settings.seed)
    network = build().to(device)
    examples = data.train[0].load().examples
    reviews = random.permutation(len(examples.reviews))[:CALIBRATION_REVIEWS]
    network.calibrate(batch_of(examples, reviews, device))
    return network, random


@needing_gpu_memory("training", WHAT_TO_LOWER)
def train_loop(
    network: Network,
    losses: Iterator[Tensor],
    check: Check | None,
    settings: TrainingSettings,
    checkpoint: Checkpoint | None = None,
) -> None:
    """Trains until the step budget or the patience runs out, and leaves the network with its best weights.

    `losses` must start after the checkpoint's step.
    """
    checkpoint = checkpoint or Checkpoint(None, network, np.random.default_rng(settings.seed))
    state = checkpoint.state
    optimiser = optimiser_of(network, settings)
    optimiser.load_state_dict(optimiser.state_dict() | {"state": checkpoint.moments})
    log.info("train: on %s, for at most %d steps", network.device.type, settings.max_steps)
    progress = Progress("train", "steps", settings.max_steps)
    first_step, seconds = state.step, 0.0
    while not state.finished:
        network.train()
        started = time.perf_counter()
        recent = []
        for _ in range(min(settings.dev_every, settings.max_steps - state.step)):
            recent.append(take_step(network, optimiser, losses))
            state.step += 1
            progress.reach(state.step)

        mean_loss = torch.stack(recent).mean().item()
        seconds += time.perf_counter() - started
        network.step_seconds = seconds / (state.step - first_step)
        if not math.isfinite(mean_loss):
            raise UserError(f"Training diverged by step {state.step}. Lower training.learning_rate.")
        metrics, shown = check() if check else ([], "no dev products")
        log.info("train: step %d, loss %.4f, %s", state.step, mean_loss, shown)
        best_so_far = state.best_figures[0] if state.best_figures else -math.inf
        if metrics and metrics[0] > best_so_far:
            state.best_step = state.step
            state.best_figures = [float(value) for value in metrics]
            checkpoint.best_weights = copy.deepcopy(network.state_dict())
        out_of_patience = bool(metrics) and state.step - state.best_step >= settings.patience * settings.dev_every
        state.finished = out_of_patience or state.step >= settings.max_steps
        checkpoint.save(optimiser)

    if checkpoint.best_weights:
        log.info("train: keeping the weights of step %d, the best on dev", state.best_step)
        network.load_state_dict(checkpoint.best_weights)


def optimiser_of(network: Network, settings: TrainingSettings) -> torch.optim.Optimizer:
    return torch.optim.Adam(network.parameter_groups(), settings.learning_rate, fused=True)


def take_step(network: Network, optimiser: torch.optim.Optimizer, losses: Iterator[Tensor]) -> Tensor:
    with repeatable_kernels(network.device):
        with training_precision(network.device):
            loss = next(losses)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return loss.detach()


def turns(windows: Sequence[Window], settings: TrainingSettings, done: int) -> Iterator[tuple[Sample, int]]:
    """Cycles through the windows for ever, yielding each one's sample and the steps to take on it.

    The first `done` steps are skipped. The steps between two dev checks are shared among the windows by their size.
    """
    total = sum(window.reviews for window in windows)
    for window in itertools.cycle(windows):
        steps = math.ceil(settings.dev_every * window.reviews / total)
        if steps > done:
            yield window.load(), steps - done
        done = max(0, done - steps)


def drawn_batch(
    network: Network, examples: Examples, reviews: np.ndarray, settings: TrainingSettings, random: np.random.Generator
) -> tuple[Batch, np.ndarray]:
    """Returns a training batch with fresh seeds for the refinement, and a mask of the descriptions to hide."""
    batch = batch_of(examples, reviews, network.device)
    text, photos = random.integers(2**64, size=(2, len(batch.text.seeds)), dtype=np.uint64)
    batch = replace(batch, text=replace(batch.text, seeds=text), photos=replace(batch.photos, seeds=photos))
    return batch, random.random(batch.products) < settings.blank_products
