"""A small PREMISE network that learns the experts' residuals. It is kept only if it reduces them on dev."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from model.device import sent
from model.examples import Examples, TrainingData, Window
from model.networks.checkpoint import Checkpoint
from model.networks.scoring import logits_of
from model.networks.settings import NetworkSettings, TrainingSettings
from model.networks.train_loop import drawn_batch, prepared, train_loop, turns
from model.plus.settings import PlusSettings
from model.premise.network import Premise
from model.progress import log
from model.ragged import centred, group_means, starts_of

LIST_REVIEWS = 16
LEARNING_RATE_FACTOR = 2
CHECKS = 4
# The gain on dev must be this many of its standard errors: one-sided, 95%.
LEAST_EVIDENCE = 1.645
LEAST_WEIGHT = 0.1


class Verdict(NamedTuple):
    gain: float  # the share of the unexplained variance that the network's output explains
    weight: float  # that it then has, from 0 to 1
    evidence: float  # that gain in standard errors, over products
    mean: float  # of the output, which the loss leaves arbitrary


class Matching(NamedTuple):
    network: Premise
    weight: float  # of its logit in the score
    mean: float  # of its logit on dev. No score uses it; explanations count from it

    def logits(self, examples: Examples) -> np.ndarray:
        return logits_of(self.network, examples)


def fit_matching(
    data: TrainingData,
    train_residuals: np.ndarray,
    dev_residuals: np.ndarray,
    plus: PlusSettings,
    sizes: NetworkSettings,
    training: TrainingSettings,
    checkpoint_folder: Path | None,
) -> Matching | None:
    """Trains the network on the residuals. Returns None if it does not help on dev, unless it is forced in."""
    is_forced = plus.matching == "always"
    if not data.dev and not is_forced:
        log.info("train: without dev products to judge them on, the matching scores are left out")
        return None
    steps = min(plus.matching_steps, training.max_steps)
    settings = replace(
        training,
        max_steps=steps,
        dev_every=math.ceil(steps / CHECKS),
        learning_rate=LEARNING_RATE_FACTOR * training.learning_rate,
    )
    network, random = prepared(lambda: Premise(plus.sizes(sizes), data.inputs), data, settings)
    checkpoint = Checkpoint(checkpoint_folder, network, random)

    def check() -> tuple[list[float], str]:
        verdict = _verdict(network, data.dev, dev_residuals)
        return list(verdict), f"matching explains {verdict.gain:.2%} of what is left on dev"

    losses = _losses(network, data.train, train_residuals, settings, random, checkpoint.state.step)
    metrics = train_loop(network, losses, check if data.dev else None, settings, checkpoint)
    best = Verdict(*metrics) if metrics else Verdict(gain=0, weight=1, evidence=0, mean=0)
    if best.evidence < LEAST_EVIDENCE and not is_forced:
        log.info("train: the matching scores add nothing certain on dev, and are left out")
        return None
    weight = max(best.weight, LEAST_WEIGHT)
    log.info("train: the matching scores get a weight of %.2f", weight)
    return Matching(network, weight, best.mean)


def _losses(
    network: Premise,
    windows: Sequence[Window],
    unexplained: np.ndarray,
    settings: TrainingSettings,
    random: np.random.Generator,
    done: int,
) -> Iterator[Tensor]:
    """The variance of the error within lists of one product. A step has as many reviews as one of PREMISE."""
    lists = max(1, settings.batch_products * (1 + settings.negatives) // LIST_REVIEWS)
    before = starts_of(np.array([window.reviews for window in windows]))
    for number, sample, steps in turns(windows, settings, done):
        firsts = np.flatnonzero(np.diff(sample.examples.product_of, prepend=-1))
        sizes = np.diff(firsts, append=len(sample.grades))
        # Between drawing products evenly, which wears out the small ones, and drawing reviews evenly.
        chances = sizes**0.75 / np.sum(sizes**0.75)
        for _ in range(steps):
            products = random.choice(len(sizes), lists, p=chances)
            drawn = [firsts[p] + random.permutation(sizes[p])[:LIST_REVIEWS] for p in products]
            reviews = np.concatenate(drawn)
            logits = network(*drawn_batch(network, sample.examples, reviews, settings, random))
            errors = logits - sent(unexplained[before[number] + reviews].astype(np.float32), logits.device)
            pieces = errors.split([len(rows) for rows in drawn])
            yield torch.cat([piece - piece.mean() for piece in pieces]).square().mean()


def _verdict(network: Premise, windows: Sequence[Window], unexplained: np.ndarray) -> Verdict:
    logits, products = np.zeros(0), np.zeros(0, np.int64)
    for window in windows:
        examples = window.load().examples
        logits = np.append(logits, logits_of(network, examples))
        products = np.append(products, examples.product_of + products.max(initial=-1) + 1)
    mean = float(logits.mean())
    logits, unexplained = centred(logits, products), centred(unexplained, products)
    weight = float(np.clip(logits @ unexplained / max(logits @ logits, 1e-12), 0, 1))
    saved = unexplained**2 - (unexplained - weight * logits) ** 2
    by_product = group_means(saved, products)[np.unique(products, return_index=True)[1]]
    error = by_product.std(ddof=1) / np.sqrt(len(by_product)) if len(by_product) > 1 else np.inf
    gain = saved.sum() / max(unexplained @ unexplained, 1e-12)
    return Verdict(gain, weight, by_product.mean() / max(error, 1e-12), mean)
