"""PREMISE's K matching scores, each traced to the sentences, words, photos or regions that made it (figure 6)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from model.examples import Examples
from model.networks.batches import Modality, batch_of
from model.networks.settings import Scale
from model.premise.matching import FILL
from model.premise.network import MultiScale, Premise
from model.ragged import owners_of, starts_of

BATCH_REVIEWS = 128
PRODUCT_TEXT, REVIEW_TEXT, PRODUCT_PHOTOS, REVIEW_PHOTOS, LEARNED = range(5)


class Row(NamedTuple):
    """One row of a document's matrix."""

    side: int
    scale: Scale | None  # None for a learned row
    group: int  # its sentence or photo. A cluster's is that of its most central member
    items: tuple[int, ...] = ()  # a cluster's tokens or regions, numbered through the document, the most central first


class Match(NamedTuple):
    left: Row
    right: Row
    cosine: float
    added: float


class Matches(NamedTuple):
    """The logit is the bias, plus what each match adds, plus the filling."""

    bias: float
    top: list[Match]
    filling: float  # what the places add that a short review has no match for


class _Matrix(NamedTuple):
    vectors: np.ndarray
    rows: list[Row]


def matches_of(network: Premise, examples: Examples) -> Iterator[Matches]:
    """Yields each review's top matches, with what each adds to its logit."""
    network.eval()
    weights = network.head.weight[0].numpy(force=True).astype(float)
    bias = network.head.bias.item()
    blank = torch.nn.functional.normalize(network.blank_product, dim=1).numpy(force=True)
    learned = _Matrix(blank, [Row(LEARNED, None, 0)] * len(blank))
    for start in range(0, len(examples.reviews), BATCH_REVIEWS):
        reviews = np.arange(start, min(start + BATCH_REVIEWS, len(examples.reviews)))
        batch = batch_of(examples, reviews, network.device)
        with torch.inference_mode():
            text = _matrices(network.text, network.tokens(batch), batch.products, PRODUCT_TEXT, REVIEW_TEXT)
            photos = None
            if network.uses_photos and batch.photos.document_sizes[batch.reviews].any():
                photos = _matrices(
                    network.photos, network.regions(batch), batch.products, PRODUCT_PHOTOS, REVIEW_PHOTOS
                )
        for review, product in zip(batch.reviews, batch.product_of, strict=True):
            is_described = network.inputs.product_text and text[product].rows
            pairs = [(text[product] if is_described else learned, text[review])]
            if photos:
                pairs.append((text[review], photos[review]))
                if network.inputs.product_photos:
                    pairs.append((photos[product], photos[review]))
            top = _top(pairs, weights)
            yield Matches(bias, top, FILL * weights[len(top) :].sum())


def _top(pairs: list[tuple[_Matrix, _Matrix]], weights: np.ndarray) -> list[Match]:
    """Returns the highest cosines over all the pairs, at most one for each of the head's weights."""
    found: list[tuple[Row, Row, float]] = []
    for left, right in pairs:
        cosines = left.vectors @ right.vectors.T
        best = np.argsort(-cosines, axis=None, kind="stable")[: len(weights)]
        lefts, rights = np.divmod(best, max(1, len(right.rows)))
        for left_row, right_row, cosine in zip(
            lefts.tolist(), rights.tolist(), cosines.flat[best].tolist(), strict=True
        ):
            found.append((left.rows[left_row], right.rows[right_row], cosine))
    found.sort(key=lambda match: -match[2])
    return [Match(*match, match[2] * weight) for match, weight in zip(found, weights.tolist(), strict=False)]


def _matrices(layers: MultiScale, modality: Modality, products: int, *sides: int) -> list[_Matrix]:
    """Returns each document's matrix, with where each row came from. `sides` is the products', then the reviews'."""
    scales, outputs, items = layers.scales(modality)
    shared = layers.shared(list(scales.values()), len(modality.document_sizes))
    vectors = shared.vectors.numpy(force=True)
    points = outputs.float().numpy(force=True)
    on_host = {scale: (rows.numpy(force=True), owners) for scale, (rows, owners) in scales.items()}
    group_sizes = np.split(modality.group_sizes, starts_of(modality.document_sizes)[1:])
    matrices = []
    for document, own in enumerate(np.split(items, starts_of(modality.item_counts)[1:])):
        side = sides[0] if document < products else sides[1]
        group_of = owners_of(group_sizes[document])
        rows = []
        for scale, (centres, owners) in on_host.items():
            if scale in ("tokens", "regions"):
                clusters = _clusters(centres[owners == document], points[own], layers.settings.cluster_size)
                rows += [Row(side, scale, int(group_of[members[0]]), members) for members in clusters]
            else:
                rows += [Row(side, scale, group) for group in range(len(group_sizes[document]))]
        matrices.append(_Matrix(vectors[shared.owners == document], rows))
    return matrices


def _clusters(centres: np.ndarray, points: np.ndarray, cluster_size: int) -> list[tuple[int, ...]]:
    """Returns the items of each refined row, the most central first.

    In a short document, refinement draws single items. In a long one, an item belongs to the nearest centre.
    """
    if len(centres) == 0:
        return []
    distances = np.square(centres).sum(1)[:, None] - 2 * centres @ points.T + np.square(points).sum(1)
    is_clustered = len(points) > len(centres) * cluster_size
    nearest = distances.argmin(0)
    clusters = []
    for centre, order in enumerate(distances.argsort(axis=1)):
        members = order[nearest[order] == centre].tolist() if is_clustered else []
        clusters.append(tuple(members or order[:1].tolist()))
    return clusters
