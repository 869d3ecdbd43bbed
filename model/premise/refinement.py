"""Algorithm 1: semantics refinement leaves at most C rows of a document's lowest scale.

Shapes: D documents, N rows in the longest of them, C centres.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import max_pool2d

from model.device import full_precision, sent
from model.networks.gathering import blocks, picks
from model.networks.settings import NetworkSettings
from model.ragged import padded_index, starts_of

BLOCK_ROWS = 4096
# Leaving out the settled documents costs a copy of the others, so it waits until only this share still moves.
LEAST_MOVING = 0.7


def priorities(seeds: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Returns a random number for each row, by SplitMix64. It depends only on the document's seed and the place."""
    mixed = seeds + (places.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


def refine(
    vectors: Tensor, items: np.ndarray, sizes: np.ndarray, seeds: np.ndarray, settings: NetworkSettings
) -> tuple[Tensor, np.ndarray]:
    """Returns the refined rows, and the document of each.

    A long document is clustered by k-means, and a short one is sampled. `items` are rows of `vectors`, in documents
    that lie end to end.
    """
    is_long = sizes > settings.centres * settings.cluster_size
    short = np.flatnonzero(~is_long)
    long = np.flatnonzero(is_long)
    starts = starts_of(sizes)
    drawn = _drawn(sizes[short], seeds[short], settings.centres)
    is_real = drawn < sizes[short, None]
    sampled = items[(starts[short, None] + drawn)[is_real]]

    groups = [long[block] for block in blocks(sizes[long], BLOCK_ROWS, vectors.device) if len(block)]
    paddings = [padded_index(starts[documents], sizes[documents]) for documents in groups]
    gathered = map(Tensor.float, picks(vectors, [sampled, *(items[index] for index, _ in paddings)]))
    refined = [next(gathered)]
    owners = [np.repeat(short, is_real.sum(1))]
    with full_precision(vectors.device):
        for points, documents, (_, real) in zip(gathered, groups, paddings, strict=True):
            initial = sent(_drawn(sizes[documents], seeds[documents], settings.centres), points.device)
            weights = _k_means(points.detach(), sent(real, points.device), initial, settings.lloyd_steps)
            # The assignment is a constant, and gradients flow through the means.
            refined.append(torch.bmm(weights, points).flatten(0, 1))
            owners.append(np.repeat(documents, settings.centres))
    return torch.cat(refined), np.concatenate(owners)


def _drawn(sizes: np.ndarray, seeds: np.ndarray, count: int) -> np.ndarray:
    """Returns [D, up to C] randomly drawn places in each document. Those beyond a document's end come last."""
    places = np.arange(sizes.max(initial=0))
    draws = np.where(places < sizes[:, None], priorities(seeds[:, None], places), np.iinfo(np.uint64).max)
    return np.argsort(draws, axis=1)[:, :count]


def _k_means(points: Tensor, real: Tensor, initial: Tensor, steps: int) -> Tensor:
    """Returns [D, C, N] weights that make each centre the mean of its members. An empty cluster does not move."""
    documents, rows, size = points.shape
    weights = points.new_zeros(*initial.shape, rows).scatter_(2, initial[:, :, None], 1)
    present = real[:, None].to(points.dtype)
    found = torch.empty_like(weights)
    moving = torch.arange(documents, device=points.device)
    firsts = points.view(-1, size).index_select(0, (initial + rows * moving[:, None]).flatten())
    nearest = torch.full_like(present, -1, dtype=torch.int64)
    for step in range(steps):
        centres = torch.bmm(weights, points) if step else firsts.view(documents, -1, size)
        # Minus half the squared distance, but for the point's own norm, which is the same for every centre.
        nearness = torch.bmm(centres, points.mT).sub_(centres.square().sum(2, keepdim=True), alpha=0.5)
        before, nearest = nearest, _first_highest(nearness)
        counts = present.new_zeros(len(points), 1, initial.shape[1]).scatter_add_(2, nearest, present)
        weights.mul_(counts.mT == 0).scatter_(1, nearest, present / counts.clamp(min=1).gather(2, nearest))
        # Further steps change nothing in a document that has converged, but checking for that would stall a GPU.
        if points.device.type == "cpu":
            moved = torch.from_numpy(np.flatnonzero((nearest.numpy() != before.numpy()).any((1, 2))))
            if len(moved) <= len(moving) * LEAST_MOVING:
                found.index_copy_(0, moving, weights)
                if len(moved) == 0:
                    return found
                points, present, weights, nearest, moving = (
                    part.index_select(0, moved) for part in (points, present, weights, nearest, moving)
                )
    return found.index_copy_(0, moving, weights)


def _first_highest(values: Tensor) -> Tensor:
    """Returns the argmax of [D, C, N] as [D, 1, N]. On CPU, pooling is vectorised, and torch's own argmax is not."""
    columns = values[:, :, None].permute(0, 3, 1, 2)
    return max_pool2d(columns, (values.shape[1], 1), return_indices=True)[1].view(len(values), 1, -1)
