"""PREMISE against the plain baseline. They take turns, so a slow moment slows both."""

import copy
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import numpy as np
import torch
from torch import Tensor
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.plain_premise import PlainPremise, plain_logits, plain_losses
from model.device import has_bfloat16
from model.encoders.settings import Precision
from model.examples import Examples, TrainingData
from model.metrics.dev import dev_metrics
from model.networks.dense import dense
from model.networks.network import Network
from model.networks.scoring import logits_of
from model.networks.settings import TrainingSettings
from model.networks.train_loop import optimiser_of, take_step
from model.premise.network import Premise
from model.premise.training import list_losses

TOLERANCE = 1e-4
BASELINE_BATCHES = (16, 32, 64, 128)
PEAK_SHAPES = ((1024, 1024, 1024), (2048, 2048, 2048), (1024, 128, 384))


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def matmul_peak() -> float:
    """Operations a second, in the fastest of several float32 products, by torch.mm and by our own layer."""
    rates = []
    for rows, inner, columns in PEAK_SHAPES:
        left, right, out = torch.randn(rows, inner), torch.randn(inner, columns), torch.empty(rows, columns)
        products = [partial(torch.mm, left, right, out=out), partial(dense, left, right.T.contiguous())]
        seconds = min(timed(product)[0] for product in products * 5)
        rates.append(2 * rows * inner * columns / seconds)
    return max(rates)


def in_precision(network: Premise, precision: Precision) -> Premise:
    other = copy.deepcopy(network)
    other.settings = replace(network.settings, precision=precision)
    return other


def baselines_of(network: Premise) -> dict[str, PlainPremise]:
    """Without the instructions, bfloat16 is too slow to be worth timing."""
    baselines = {"baseline": PlainPremise(network)}
    return baselines | {"bfloat16_baseline": PlainPremise(network, torch.bfloat16)} if has_bfloat16() else baselines


def scoring_figures(network: Premise, shards: list[Examples]) -> dict[str, Any]:
    """The first shard warms all up, and finds each baseline's fastest batch size."""
    exact, (first, *shards) = in_precision(network, "float32"), shards
    scorers = {"premise": partial(logits_of, network), "float32": partial(logits_of, exact)}
    for score in scorers.values():
        score(first)
    batches = {}
    for name, plain in baselines_of(network).items():
        sized = {size: partial(plain_logits, plain, batch_reviews=size) for size in BASELINE_BATCHES}
        # Twice, since bfloat16 compiles a kernel for each new shape.
        tries = [(timed(partial(score, first))[0], size) for size, score in [*sized.items()] * 2]
        batches[name] = min(tries)[1]
        scorers[name] = sized[batches[name]]
    turns = [{name: timed(partial(score, examples)) for name, score in scorers.items()} for examples in shards]
    seconds = {name: sum(turn[name][0] for turn in turns) for name in scorers}
    logits = {name: np.concatenate([turn[name][1] for turn in turns]) for name in scorers}
    with FlopCounterMode(display=False) as counter:
        for examples in shards:
            logits_of(exact, examples)
    differences, peak = abs(logits["float32"] - logits["baseline"]), matmul_peak()
    return _rates("score", len(differences), seconds) | {
        "score_precision": network.settings.precision,
        "baseline_batch_reviews": batches,
        "matmul_peak_gflops": peak / 1e9,
        "score_share_of_matmul_peak": counter.get_total_flops() / seconds["float32"] / peak,
        "scores_compared": len(differences),
        "scores_beyond_tolerance": int(np.count_nonzero(~(differences <= TOLERANCE))),
        "score_difference_median": float(np.median(differences)),
        "score_difference_max": float(differences.max()),
    }


def precision_figures(network: Premise, data: TrainingData) -> dict[str, Any]:
    """The same weights, judged on dev in each precision."""
    networks = {precision: in_precision(network, precision) for precision in get_args(Precision)}
    return {name: dev_metrics(partial(logits_of, one), data.dev, data.relevant) for name, one in networks.items()}


def training_figures(network: Premise, data: TrainingData, settings: TrainingSettings, steps: int) -> dict[str, float]:
    """All draw the same lists."""
    steppers = {"premise": stepper(network, data, settings)}
    steppers |= {name: plain_stepper(plain, data, settings) for name, plain in baselines_of(network).items()}
    seconds = dict.fromkeys(steppers, 0.0)
    for step in steppers.values():
        step()
    for _ in range(steps):
        for name, step in steppers.items():
            seconds[name] += timed(step)[0]
    reviews = steps * settings.batch_products * (1 + settings.negatives)
    return _rates("train", reviews, seconds) | {"train_step_seconds": seconds["premise"] / steps}


def _rates(work: str, reviews: int, seconds: dict[str, float]) -> dict[str, float]:
    ours, others = seconds["premise"], {name: taken for name, taken in seconds.items() if name != "premise"}
    figures = {f"{work}_speedup": others["baseline"] / ours, f"{work}_reviews_per_second": reviews / ours}
    if "bfloat16_baseline" in others:
        figures[f"{work}_speedup_over_bfloat16"] = others["bfloat16_baseline"] / ours
    return figures | {f"{name}_{work}_reviews_per_second": reviews / taken for name, taken in others.items()}


def stepper(network: Network, data: TrainingData, settings: TrainingSettings) -> Callable[[], Tensor]:
    """Returns what takes one step with a copy of the network: sampling, batching, forward, backward and Adam."""
    own = copy.deepcopy(network).train()
    losses = list_losses(own, data, settings, np.random.default_rng(settings.seed))
    return partial(take_step, own, optimiser_of(own, settings), losses)


def plain_stepper(plain: PlainPremise, data: TrainingData, settings: TrainingSettings) -> Callable[[], Tensor]:
    plain.train()
    losses = plain_losses(plain, data.train[0].load(), settings, data.relevant, np.random.default_rng(settings.seed))
    return partial(_plain_step, torch.optim.Adam(plain.parameters(), settings.learning_rate, fused=True), losses)


def _plain_step(optimiser: torch.optim.Optimizer, losses: Iterator[Tensor]) -> Tensor:
    loss = next(losses)
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return loss.detach()
