"""The paper's figure 5: the time of a training step, for PREMISE and for the fusion models, on the same lists.

Like is compared with like. Tuned, every network batches reviews of like size, and they share the unpadded GRU and
Transformer. Padded, a fusion model pads the whole batch to its longest review, as the plain PREMISE does.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, cast
from unittest.mock import patch

import numpy as np
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.plain_premise import PlainPremise
from benchmarks.speed_network import plain_stepper, stepper, timed
from model.baselines import sides
from model.examples import TrainingData
from model.networks.settings import NetworkSettings, TrainingSettings
from model.networks.train_loop import prepared
from model.premise.network import Premise
from model.rankers.specs import RANKERS

NAMES = ("premise", "sse-cross", "dr-net", "mcr", "sancl", "cmcr", "gbdt", "fusion")
INTERVALS = 5  # as in the paper's appendix D.2


def step_figures(data: TrainingData, steps: int) -> dict[str, dict[str, float]]:
    """The networks take turns, with `steps` steps in each interval."""
    settings = TrainingSettings()
    figures: dict[str, dict[str, float]] = {}
    steppers: dict[tuple[str, str], Callable[[], Any]] = {}
    for name in NAMES:
        build = partial(cast(Any, RANKERS[name].ranker).network_class, NetworkSettings(), data.inputs)
        network = prepared(build, data, settings)[0]
        tuned, padded = stepper(network, data, settings), partial(_padded, stepper(network, data, settings))
        steppers[name, "step_seconds"] = tuned
        steppers[name, "padded_step_seconds"] = (
            plain_stepper(PlainPremise(network), data, settings) if isinstance(network, Premise) else padded
        )
        with FlopCounterMode(display=False) as counter:
            tuned()
        steppers[name, "padded_step_seconds"]()
        parameters = sum(parameter.numel() for parameter in network.parameters())
        figures[name] = {"parameters": parameters, "step_gflop": counter.get_total_flops() / 1e9}

    intervals = [
        [np.mean([timed(step)[0] for _ in range(steps)]) for step in steppers.values()] for _ in range(INTERVALS)
    ]
    for (name, kind), seconds in zip(steppers, np.transpose(intervals), strict=True):
        figures[name] |= {kind: seconds.mean(), f"{kind}_spread": seconds.std(ddof=1)}
    return figures


def _padded(step: Callable[[], Any]) -> None:
    with patch.object(sides, "BLOCK_ROWS", 2**40):
        step()
