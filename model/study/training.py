"""Trains a network with two outputs, the label's value and the odds of being helpful, and stops by dev."""

import copy
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from model.device import best_device, sent
from model.gpu_memory import needing_gpu_memory
from model.progress import Progress
from model.study.domain import LabelledTexts
from model.study.texts import Texts

REVIEWS_AT_ONCE = 256
PATIENCE = 3  # checks on dev


class Schedule(NamedTuple):
    batch: int
    epochs: int
    most_steps: int | None
    most_steps_between_checks: int
    learning_rate: float


class Attentive:
    """Trains an attention network when created, then predicts and weighs tokens with it.

    The network maps Texts to [reviews, 2] outputs and, if asked, to each token's attention (NaN if unread).
    """

    def __init__(
        self, build: Callable[[], nn.Module], schedule: Schedule, train: LabelledTexts, dev: LabelledTexts
    ) -> None:
        self.mean = train.values.mean()
        self.spread = train.values.std()
        self.device = best_device()
        with torch.random.fork_rng([0] if self.device.type == "cuda" else []), needing_gpu_memory("the study"):
            torch.manual_seed(0)
            self.network = build().to(self.device)
            self._train_loop(schedule, train, dev)

    def predict(self, texts: Texts) -> np.ndarray:
        return self._outputs(texts).cpu().numpy() * [self.spread, 1] + [self.mean, 0]

    @torch.no_grad()
    def weigh(self, texts: Texts) -> np.ndarray:
        self.network.eval()
        return np.concatenate([self.network(part, attend=True)[1] for part in _parts(texts)])

    @torch.no_grad()
    def _outputs(self, texts: Texts) -> Tensor:
        self.network.eval()
        return torch.cat([self.network(part)[0] for part in _parts(texts)])

    def _loss(self, outputs: Tensor, values: np.ndarray, helpful: np.ndarray) -> Tensor:
        targets = sent(np.array([(values - self.mean) / self.spread, helpful], np.float32), self.device)
        regression = functional.mse_loss(outputs[:, 0], targets[0])
        return regression + functional.binary_cross_entropy_with_logits(outputs[:, 1], targets[1])

    def _train_loop(self, schedule: Schedule, train: LabelledTexts, dev: LabelledTexts) -> None:
        in_epoch = math.ceil(len(train.texts) / schedule.batch)
        steps = int(min(schedule.epochs * in_epoch, schedule.most_steps or math.inf))
        between_checks = min(in_epoch, schedule.most_steps_between_checks)
        optimiser = torch.optim.AdamW(self.network.parameters(), schedule.learning_rate, fused=True)
        rates = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda done: min(10 * (done + 1), steps - done) / steps)
        progress = Progress("study", "training steps", steps)
        losses = []
        best = None
        for step, rows in zip(range(1, steps + 1), _batches(len(train.texts), in_epoch), strict=False):
            self.network.train()
            outputs, _ = self.network(train.texts.take(rows))
            self._loss(outputs, train.values[rows], train.helpful[rows]).backward()
            nn.utils.clip_grad_norm_(self.network.parameters(), 1)
            optimiser.step()
            optimiser.zero_grad()
            rates.step()
            progress.reach(step)
            if step % between_checks == 0 or step == steps:
                losses.append(self._loss(self._outputs(dev.texts), dev.values, dev.helpful).item())
                checks_since_best = len(losses) - 1 - np.argmin(losses)
                if checks_since_best == 0:
                    best = copy.deepcopy(self.network.state_dict())
                elif checks_since_best >= PATIENCE:
                    break
        self.network.load_state_dict(best or {})


def _batches(reviews: int, in_epoch: int) -> Iterator[np.ndarray]:
    random = np.random.default_rng(0)
    while True:
        yield from np.array_split(random.permutation(reviews), in_epoch)


def _parts(texts: Texts) -> Iterator[Texts]:
    return map(texts.take, np.array_split(np.arange(len(texts)), math.ceil(len(texts) / REVIEWS_AT_ONCE)))
