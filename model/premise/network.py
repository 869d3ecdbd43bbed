"""Section 3.4: the multi-scale matching network, from word vectors and regions to one logit a review."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from model.device import full_precision
from model.examples import Inputs
from model.networks.batches import Batch, Modality
from model.networks.dense import dense
from model.networks.gathering import blocks, pick
from model.networks.network import Network, Standardise
from model.networks.settings import PHOTO_SCALES, TEXT_SCALES, NetworkSettings, Scale
from model.premise.aggregation import Aggregation
from model.premise.context import SentenceGRU
from model.premise.matching import Rows, match, top_k
from model.premise.refinement import refine
from model.ragged import owners_of

BLANK_ROWS = 24
HEAD_SLOPE = 4.0
TYPICAL_MATCH = 0.4
BLOCK_ROWS = 1024


class MultiScale(nn.Module):
    """One modality's two aggregation layers, shared by products and reviews."""

    def __init__(self, size: int, scales: tuple[Scale, ...], settings: NetworkSettings, ordered: bool) -> None:
        super().__init__()
        self.settings = settings
        self.names = scales
        self.uses_items, self.uses_groups, self.uses_group_ngrams = (scale in settings.scales for scale in scales)
        self.first = Aggregation(size, settings, ordered)
        self.second = Aggregation(size, settings, ordered) if self.uses_group_ngrams else None
        self.shared_space = nn.Linear(size, settings.shared_size)

    def forward(self, modality: Modality) -> Rows:
        scales, _, _ = self.scales(modality)
        return self.shared(list(scales.values()), len(modality.document_sizes))

    def scales(self, modality: Modality) -> tuple[dict[Scale, tuple[Tensor, np.ndarray]], Tensor, np.ndarray]:
        """Returns each scale's rows with their documents, the first layer's outputs, and each item's row in those."""
        outputs, heads, items = self.first(modality.vectors, modality.rows, modality.group_sizes)
        sizes = modality.document_sizes
        owners = owners_of(sizes)
        scales = {}
        if self.uses_items:
            scales[self.names[0]] = refine(outputs, items, modality.item_counts, modality.seeds, self.settings)
        groups = pick(outputs, heads)
        if self.uses_groups:
            scales[self.names[1]] = groups.float(), owners
        if self.second is not None:
            second, _, ngrams = self.second(groups, np.arange(len(groups)), sizes[sizes > 0])
            scales[self.names[2]] = pick(second, ngrams).float(), owners
        return scales, outputs, items

    def shared(self, scales: list[tuple[Tensor, np.ndarray]], documents: int) -> Rows:
        """Projects the rows of all the scales into the shared space, as unit vectors."""
        vectors = dense(torch.cat([rows for rows, _ in scales]), *self.shared_space.parameters()).float()
        owners = np.concatenate([scale_owners for _, scale_owners in scales])
        return Rows(nn.functional.normalize(vectors, dim=1), owners, documents)


class Premise(Network):
    """The PREMISE network: a linear head on the K best matches among a review's and its product's rows."""

    # Its steps cut a batch into blocks of like size, so a large batch adds no padding.
    batch_reviews = 1024

    def __init__(self, settings: NetworkSettings, inputs: Inputs) -> None:
        super().__init__(settings, inputs)
        self.uses_photos = inputs.region_size > 0 and any(s in settings.scales for s in PHOTO_SCALES)
        self.words = Standardise(inputs.word_size)
        self.context = SentenceGRU(inputs.word_size, settings.text_size, settings.dropout)
        self.text = MultiScale(settings.text_size, TEXT_SCALES, settings, ordered=True)
        # Learned rows that stand in for a missing description. Without them its reviews would all tie.
        self.blank_product = nn.Parameter(torch.randn(BLANK_ROWS, settings.shared_size) / settings.shared_size**0.5)
        self.head = nn.Linear(settings.top_k, 1)
        # Starts as "a better match is more helpful". From small random weights, the rows collapse onto one
        # line before the head has grown, and the ranking is worse.
        nn.init.constant_(self.head.weight, HEAD_SLOPE / settings.top_k)
        nn.init.constant_(self.head.bias, -HEAD_SLOPE * TYPICAL_MATCH)
        if self.uses_photos:
            # Catalogue shots and customers' snapshots differ as a kind, so each side loses its own mean.
            self.product_regions = Standardise(inputs.region_size)
            self.review_regions = Standardise(inputs.region_size)
            self.region_embedding = nn.Linear(inputs.region_size, settings.photo_size)
            self.photos = MultiScale(settings.photo_size, PHOTO_SCALES, settings, ordered=False)

    @property
    def pairs(self) -> list[str]:
        pairs = ["product text with review text" if self.inputs.product_text else "review text with learned rows"]
        if self.uses_photos:
            pairs.append("review text with review photos")
            if self.inputs.product_photos:
                pairs.append("product photos with review photos")
        return pairs

    def calibrate(self, batch: Batch) -> None:
        self.words.calibrate(batch.text.items)
        self.calibrate_regions(batch)

    def calibrate_regions(self, batch: Batch) -> None:
        if self.uses_photos:
            of_products, of_reviews = batch.regions
            self.product_regions.calibrate(of_products)
            self.review_regions.calibrate(of_reviews)

    def tokens(self, batch: Batch) -> Modality:
        """Returns section 3.3's context-aware token vectors."""
        text = batch.text
        words = self.words(text.vectors)
        if self.settings.precision == "bfloat16" and self.device.type == "cpu" and not self.training:
            # The GRU and the Transformers follow. k-means, the cosines and the head do not, so scores do not tie.
            words = words.bfloat16()
        states, rows = self.context(words, text.rows, text.group_sizes)
        return replace(text, vectors=states, rows=rows)

    def regions(self, batch: Batch) -> Modality:
        """Returns the photos' regions, standardised and embedded."""
        of_products, of_reviews = batch.regions
        regions = torch.cat([self.product_regions(of_products), self.review_regions(of_reviews)])
        return replace(batch.photos, vectors=self.region_embedding(regions), rows=np.arange(len(regions)))

    def forward(self, batch: Batch, blank: np.ndarray | None = None) -> Tensor:
        """Returns equation 6 before its sigmoid. `blank` marks the products whose text is hidden in training."""
        text = self.text(self.tokens(batch))
        product_text = self._with_blanks(text, batch, blank)
        has_photos = self.uses_photos and batch.photos.document_sizes[batch.reviews].any()
        photos = self.photos(self.regions(batch)) if has_photos else None

        def features_of(block: np.ndarray) -> Tensor:
            reviews = batch.reviews[block]
            products = batch.product_of[block]
            review_text = text.of(reviews)
            pairs = [match(product_text.of(products), review_text)]
            if photos is not None:
                review_photos = photos.of(reviews)
                pairs.append(match(review_text, review_photos))
                if self.inputs.product_photos:
                    pairs.append(match(photos.of(products), review_photos))
            return top_k(pairs, self.settings.top_k)

        sizes = 1 + text.sizes
        if photos is not None:
            sizes = sizes + photos.sizes
        alike = blocks(sizes[batch.reviews], BLOCK_ROWS, self.device)
        with full_precision(self.device):
            by_block = torch.cat([features_of(block) for block in alike])
            features = pick(by_block, np.argsort(np.concatenate(alike)))  # Back in the batch's order.
            # In single precision, the rounding of a long sum would depend on the batch's size.
            return (features.double() @ self.head.weight[0].double() + self.head.bias).float()

    def _with_blanks(self, text: Rows, batch: Batch, hidden: np.ndarray | None) -> Rows:
        """Gives the learned blank rows, in place of its own, to each product whose text is missing or hidden."""
        is_blank = (batch.text.document_sizes[: batch.products] == 0) | (not self.inputs.product_text)
        blanks = np.flatnonzero(is_blank if hidden is None else is_blank | hidden)
        if len(blanks) == 0 and not self.training:
            return text
        stand_ins = nn.functional.normalize(self.blank_product, dim=1).repeat(len(blanks), 1)
        nobody = text.documents  # One past the last document, so the replaced rows are never picked.
        owners = np.where(np.isin(text.owners, blanks), nobody, text.owners)
        return Rows(torch.cat([text.vectors, stand_ins]), np.append(owners, np.repeat(blanks, BLANK_ROWS)), nobody)
