"""Section 3.5: training within a step budget, keeping the weights that did best on dev."""

import copy
import itertools
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from model.device import best_device
from model.errors import UserError
from model.examples import Examples, TrainingData, Window
from model.metrics.dev import dev_figures, merit
from model.premise.batches import Batch, batch_of
from model.premise.loss import listwise_loss
from model.premise.network import Premise
from model.premise.sampler import Sampler
from model.premise.scoring import logits_of
from model.premise.settings import NetworkSettings, TrainingSettings
from model.progress import Progress, log

CALIBRATION_REVIEWS = 2000


def train(data: TrainingData, sizes: NetworkSettings, settings: TrainingSettings) -> Premise:
    device = best_device()
    if device.type == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
    torch.manual_seed(settings.seed)
    random = np.random.default_rng(settings.seed)
    network = Premise(sizes, data.inputs).to(device)
    network.calibrate(_calibration_batch(data.train[0].load()[0], random, device))
    optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate)
    log.info("train: on %s, for at most %d steps", device.type, settings.max_steps)

    progress = Progress("train", "steps", settings.max_steps)
    best, best_step, best_weights = -math.inf, 0, None
    losses = []
    lists = _lists(data.train, settings, settings.least_positive(data.relevant), random)
    for step, (examples, reviews, labels) in enumerate(itertools.islice(lists, settings.max_steps), start=1):
        network.train()
        batch = _reseeded(batch_of(examples, reviews.ravel(), device), random)
        logits = network(batch, blank=random.random(batch.products) < settings.blank_products)
        loss = listwise_loss(logits.view(reviews.shape), torch.as_tensor(labels, device=device).float())
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.detach())
        progress.reach(step)
        if step % settings.dev_every and step < settings.max_steps:
            continue

        mean_loss, losses = torch.stack(losses).mean().item(), []
        if not math.isfinite(mean_loss):
            raise UserError(f"Training diverged by step {step}. Lower training.learning_rate.")
        figures = dev_figures(partial(logits_of, network), data.dev, data.relevant)
        shown = "".join(f", dev {metric} {value:.3f}" for metric, value in figures.items())
        log.info("train: step %d, loss %.4f%s", step, mean_loss, shown)
        if figures and merit(figures) > best:
            best, best_step, best_weights = merit(figures), step, copy.deepcopy(network.state_dict())
        elif figures and step - best_step >= settings.patience * settings.dev_every:
            break

    if best_weights is not None:
        log.info("train: keeping the weights of step %d, the best on dev", best_step)
        network.load_state_dict(best_weights)
    return network


def _lists(
    windows: Sequence[Window], settings: TrainingSettings, least_positive: int, random: np.random.Generator
) -> Iterator[tuple[Examples, np.ndarray, np.ndarray]]:
    """Endless batches of lists. Windows take turns, and share each stretch between dev checks by their size."""
    total = sum(window.reviews for window in windows)
    for window in itertools.cycle(windows):
        examples, labels = window.load()
        sampler = Sampler(examples.product_of, labels, least_positive)
        for _ in range(math.ceil(settings.dev_every * window.reviews / total)):
            reviews = sampler.draw(settings.batch_products, settings.negatives, random)
            yield examples, reviews, labels[reviews]


def _reseeded(batch: Batch, random: np.random.Generator) -> Batch:
    """In training, the refinement draws afresh at each step."""
    text, photos = random.integers(2**64, size=(2, len(batch.text.seeds)), dtype=np.uint64)
    return replace(batch, text=replace(batch.text, seeds=text), photos=replace(batch.photos, seeds=photos))


def _calibration_batch(examples: Examples, random: np.random.Generator, device: torch.device) -> Batch:
    return batch_of(examples, random.permutation(len(examples.reviews))[:CALIBRATION_REVIEWS], device)
