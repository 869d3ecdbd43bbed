"""Algorithm 1: semantics refinement leaves at most C rows of a document's lowest scale.

Shapes: D documents, N rows in the longest of them, C centres.
"""

import numpy as np
import torch
from torch import Tensor

from model.networks.batches import pick
from model.premise.settings import NetworkSettings
from model.ragged import owners_of, padded_index, positions_of, starts_of


def priorities(seeds: np.ndarray, places: np.ndarray) -> np.ndarray:
    """SplitMix64 as a counter-based generator: a row's draw depends on its document's seed and its place alone."""
    mixed = seeds + (places.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


def refine(rows: Tensor, sizes: np.ndarray, seeds: np.ndarray, settings: NetworkSettings) -> tuple[Tensor, np.ndarray]:
    """The refined rows of documents that lie end to end, and the document of each."""
    owners, places = owners_of(sizes), positions_of(sizes)
    drawn = np.lexsort((priorities(seeds[owners], places), owners))[places < settings.centres]
    is_long = sizes > settings.centres * settings.cluster_size
    sampled, initial = drawn[~is_long[owners[drawn]]], drawn[is_long[owners[drawn]]]
    if len(initial) == 0:
        return pick(rows, sampled), owners[sampled]

    index, real = padded_index(starts_of(sizes)[is_long], sizes[is_long])
    points = pick(rows, index)
    weights = _k_means(
        points.detach(),
        torch.as_tensor(real, device=rows.device),
        torch.as_tensor(places[initial], device=rows.device).view(-1, settings.centres),
        settings.lloyd_steps,
    )
    # The assignment is a constant, and gradients flow through the means.
    centres = (weights @ points).flatten(0, 1)
    return torch.cat([pick(rows, sampled), centres]), owners[np.concatenate([sampled, initial])]


def _k_means(points: Tensor, real: Tensor, initial: Tensor, steps: int) -> Tensor:
    """[D, C, N] weights that make each centre the mean of its members. An empty cluster stays where it was."""
    clusters = torch.arange(initial.shape[1], device=points.device)[:, None]
    weights = torch.nn.functional.one_hot(initial, points.shape[1]).to(points.dtype)
    for _ in range(steps):
        centres = weights @ points
        # Half the squared distance, less the point's own norm, which is the same for every centre.
        distances = centres.square().sum(2)[:, None] / 2 - points @ centres.mT
        members = ((distances.argmin(2)[:, None] == clusters) & real[:, None]).to(points.dtype)
        counts = members.sum(2, keepdim=True)
        weights, before = torch.where(counts > 0, members / counts.clamp(min=1), weights), weights
        if torch.equal(weights, before):
            break
    return weights
