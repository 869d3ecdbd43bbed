"""Trains the network of premise-plus with PREMISE's listwise loss, on each product's whole list.

A penalty holds every weight near premise-zero's. It is the same for any catalogue, so few votes move them little.
"""

from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from model.device import best_device
from model.examples import Matches
from model.gpu_memory import needing_gpu_memory
from model.plus.held_out import HeldOut
from model.plus.network import HEAD_SIGNALS, OF_JUNK, WEIGHT_OF_JUNK, Inputs, Network
from model.progress import log
from model.ragged import centred
from model.signals.record import Signals
from model.signals.stacking import Stack
from model.zero.scores import MATCH_WEIGHTS, junk_terms, zero_terms
from model.zero.telling import PASSAGE_SIGNALS

HIDDEN_SIZE = 8
STEPS = 60
# How far each kind of weight is expected to lie from its first value, in the unit of premise-zero's score.
SPREADS = {"weights": 0.3, "head": 0.1, "hidden": 0.3, "bias": 0.3, "output": 0.3}
SPREAD_OF_TRUST = 1.5
# Votes are lumpy, so a list is worth only this much for the square root of its voted reviews.
WORTH_OF_A_LIST = 0.5
LEAST_UNIT = 0.05
LEAST_DEVIATION = 0.01


class Trained(NamedTuple):
    network: Network
    trust: float  # the weight of the experts' score


@needing_gpu_memory("training", "Lower training.max_reviews")
def train_network(
    lists: Stack, cheap: Signals, matches: Matches, held_out: HeldOut, seed: int, learns: bool = True
) -> Trained:
    """`cheap` has the JUNK_SIGNALS. Unless it `learns`, only the trust in the experts is fitted."""
    device = best_device()
    log.info("train: the network, on %s reviews, on %s", f"{len(lists.grades):,}", device.type)
    length, experts = (centred(one, lists.products) for one in (zero_terms(cheap)["content"], held_out.scores))
    scale = max(length.std(), LEAST_DEVIATION) / max(experts.std(), LEAST_DEVIATION)
    junk = np.sum(list(junk_terms(cheap).values()), 0)
    signals, best, passages, means = Inputs.of(matches, MATCH_WEIGHTS.centres)

    def sent(array: np.ndarray) -> Tensor:
        return torch.tensor(array, dtype=torch.float32, device=device)

    inputs = Inputs(sent(signals), sent(best), sent(passages), _Means(means.tocoo(), device))
    terms, exposure = (sent(length), sent(scale * experts), sent(junk)), sent(held_out.exposure)
    learner, loss_of = _Learner(seed, learns).to(device), _ListwiseLoss(lists, device)
    optimiser = torch.optim.LBFGS(learner.parameters(), max_iter=STEPS, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = (loss_of(learner.logits(learner(inputs, *terms), exposure)) + learner.penalty()) / loss_of.worth
        total.backward()
        return total

    optimiser.step(loss)
    learner.requires_grad_(False)
    learner.move_of_trust.clip_(0, 1 / SPREAD_OF_TRUST)
    scores = centred(learner(inputs, *terms).cpu().numpy(), lists.products)
    unit = max(float(np.mean(scores * held_out.votes) / max(scores.std(), LEAST_DEVIATION) ** 2), LEAST_UNIT)
    arrays = {name: weights.cpu().numpy().astype(float) for name, weights in learner.current().items()}
    arrays |= {name: unit * arrays[name] for name in ("weights", "head", "output")}
    trust = round(float(learner.trust()), 6)
    network = Network(unit, centres=MATCH_WEIGHTS.centres, content=unit * (1 - trust), **arrays)
    return Trained(network, float(unit * trust * scale))


class _Learner(nn.Module):
    """Its parameters are how far the weights have moved from premise-zero's, in their SPREADS."""

    def __init__(self, seed: int, learns: bool) -> None:
        super().__init__()
        shape = len(PASSAGE_SIGNALS), HIDDEN_SIZE
        firsts = {
            "weights": MATCH_WEIGHTS.weights,
            "head": np.zeros(len(HEAD_SIGNALS)),
            "hidden": np.random.default_rng(seed).normal(0, shape[0] ** -0.5, shape),
            "bias": np.zeros(HIDDEN_SIZE),
            "output": np.zeros((HIDDEN_SIZE, 1)),
        }
        for name, first in firsts.items():
            self.register_buffer(name, torch.tensor(first, dtype=torch.float32), persistent=False)
        self.moves = nn.ParameterDict({name: torch.zeros(first.shape) for name, first in firsts.items()})
        self.moves.requires_grad_(learns)
        self.move_of_trust = nn.Parameter(torch.zeros(()))
        self.slopes = nn.Parameter(torch.zeros(2))

    def trust(self) -> Tensor:
        return SPREAD_OF_TRUST * self.move_of_trust

    def current(self) -> dict[str, Tensor]:
        found = {name: self.get_buffer(name) + SPREADS[name] * move for name, move in self.moves.items()}
        # Votes hold too little junk to teach what it costs.
        of_junk = self.get_buffer("weights")[OF_JUNK] * (1 + (WEIGHT_OF_JUNK - 1) * self.trust().detach().clip(0, 1))
        return found | {"weights": torch.cat([of_junk, found["weights"][OF_JUNK.stop :]])}

    def forward(self, inputs: Inputs, length: Tensor, experts: Tensor, junk: Tensor) -> Tensor:
        network = Network(1, centres=MATCH_WEIGHTS.centres, **self.current())  # type: ignore[arg-type]
        return torch.lerp(length, experts, self.trust()) + junk + torch.hstack(network.forward(inputs)).sum(1)

    def logits(self, scores: Tensor, exposure: Tensor) -> Tensor:
        """Exposure explains what it can of the votes, and no stored score has it."""
        of_scores, of_exposure = nn.functional.softplus(self.slopes)
        return of_scores * scores + of_exposure * exposure

    def penalty(self) -> Tensor:
        return torch.stack([move.square().sum() for move in (*self.moves.values(), self.move_of_trust)]).sum() / 2


class _Means:
    """Sums the passages of each review, by their shares of it."""

    def __init__(self, means: sparse.coo_array, device: torch.device) -> None:
        self._shares = torch.tensor(means.data, dtype=torch.float32, device=device)[:, None]
        self._sizes = torch.tensor(np.bincount(means.row, minlength=means.shape[0]), device=device)

    def __matmul__(self, values: Tensor) -> Tensor:
        return torch.segment_reduce(self._shares * values, "sum", lengths=self._sizes)


class _ListwiseLoss:
    """The cross-entropy between the softmax of a product's grades and that of its scores, summed over the products."""

    def __init__(self, lists: Stack, device: torch.device) -> None:
        products = lists.products
        targets = np.exp(lists.grades)
        worths = WORTH_OF_A_LIST * np.sqrt(np.bincount(products, lists.grades >= 0))
        targets *= (worths / np.bincount(products, targets))[products]
        self.worth = float(worths.sum())
        self._targets, self._worths = (
            torch.tensor(one, dtype=torch.float32, device=device) for one in (targets, worths)
        )
        self._sizes = torch.tensor(np.bincount(products), device=device)

    def __call__(self, logits: Tensor) -> Tensor:
        highest = torch.segment_reduce(logits.detach(), "max", lengths=self._sizes)
        logits = logits - highest.repeat_interleave(self._sizes)
        sums = torch.segment_reduce(logits.exp(), "sum", lengths=self._sizes)
        return self._worths @ sums.log() - self._targets @ logits
