"""The speed baseline: PREMISE on text as plain PyTorch, with every batch padded to its longest.

It has the weights, equations and random draws of model/premise/. Only real sentences are run, each product is
encoded once, and nothing loops over reviews.

Shapes: D documents, S sentences, T tokens, C centres, H the hidden size.
"""

import copy
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from torch import Tensor, nn

from model.examples import Examples, Sample
from model.networks.loss import listwise_loss
from model.networks.settings import TEXT_SCALES, NetworkSettings, TrainingSettings
from model.premise.aggregation import POSITIONS, Aggregation
from model.premise.matching import FILL
from model.premise.network import Premise
from model.premise.refinement import priorities
from model.premise.sampler import Sampler

BATCH_REVIEWS = 32
TORCH_NAMES = {
    "query_key_value.": "self_attn.in_proj_",
    "attention_out.": "self_attn.out_proj.",
    "attention_norm.": "norm1.",
    "feedforward.0.": "linear1.",
    "feedforward.2.": "linear2.",
    "feedforward_norm.": "norm2.",
}

# Rows, and which of them are not padding.
Padded = tuple[Tensor, Tensor]


def mask_of(sizes: Tensor) -> Tensor:
    return torch.arange(max(1, int(sizes.max())) if len(sizes) else 1) < sizes[:, None]


def pad(rows: Tensor, real: Tensor) -> Tensor:
    padded = rows.new_zeros(*real.shape, *rows.shape[1:])
    padded[real] = rows
    return padded


class PlainAggregation(nn.Module):
    def __init__(self, tuned: Aggregation, settings: NetworkSettings) -> None:
        super().__init__()
        assert tuned.positions is not None
        self.head, self.positions = copy.deepcopy((tuned.head, tuned.positions))
        layer = nn.TransformerEncoderLayer(
            settings.text_size, settings.heads, settings.feedforward_size, dropout=0, batch_first=True
        )
        self.encoder = nn.TransformerEncoder(layer, settings.layers)
        weights = tuned.layers.state_dict()
        for ours, theirs in TORCH_NAMES.items():
            weights = {name.replace(ours, theirs): tensor for name, tensor in weights.items()}
        self.encoder.layers.load_state_dict(weights)

    def forward(self, items: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        rows = torch.cat([self.head.expand(len(items), 1, -1), items], dim=1)
        if len(rows):
            rows = rows + self.positions[torch.arange(rows.shape[1]).clamp(max=POSITIONS - 1)]
            rows = self.encoder(rows, src_key_padding_mask=nn.functional.pad(~real, (1, 0)))
        return rows[:, 0], rows[:, 1:]


class PlainPremise(nn.Module):
    def __init__(self, tuned: Premise, dtype: torch.dtype = torch.float32) -> None:
        """`dtype` is that of the GRU and the Transformers."""
        super().__init__()
        if tuned.uses_photos or tuned.text.second is None or not set(TEXT_SCALES) <= set(tuned.settings.scales):
            raise ValueError("the baseline is of a network with all the scales of text, and no photos")
        self.settings, self.product_text = tuned.settings, tuned.inputs.product_text
        self.words, self.gru = copy.deepcopy((tuned.words, tuned.context.gru))
        self.dropout = nn.Dropout(tuned.settings.dropout)
        self.first = PlainAggregation(tuned.text.first, tuned.settings)
        self.second = PlainAggregation(tuned.text.second, tuned.settings)
        self.shared_space, self.head = copy.deepcopy((tuned.text.shared_space, tuned.head))
        self.blank_product = copy.deepcopy(tuned.blank_product)
        self.dtype = dtype
        for part in (self.gru, self.first, self.second):
            part.to(dtype)

    def table(self, examples: Examples) -> Tensor:
        return self.words(torch.tensor(examples.word_vectors).float()).to(self.dtype)

    def encode(self, documents: pa.Table, table: Tensor, seeds: np.ndarray) -> Padded:
        sentences = pc.list_flatten(documents["sentences"])
        real_sentences = mask_of(torch.tensor(pc.list_value_length(documents["sentences"]).to_numpy()))  # [D, S]
        real_tokens = mask_of(torch.tensor(pc.list_value_length(sentences).to_numpy()))  # [all sentences, T]
        words = pad(torch.tensor(pc.list_flatten(sentences).to_numpy()), real_tokens)
        states = self.gru(self.dropout(nn.functional.embedding(words.T, table)))[0].transpose(0, 1)
        heads, outputs = self.first(states, real_tokens)
        heads = pad(heads, real_sentences)
        ngrams = self.second(heads, real_sentences)[1]
        in_document = mask_of(pad(real_tokens.sum(1), real_sentences).sum(1))
        centres, real_centres = self.refine(pad(outputs[real_tokens].float(), in_document), in_document, seeds)
        rows = nn.functional.normalize(self.shared_space(torch.cat([centres, heads, ngrams], dim=1)), dim=2)
        return rows, torch.cat([real_centres, real_sentences, real_sentences], dim=1)

    def refine(self, tokens: Tensor, real: Tensor, seeds: np.ndarray) -> Padded:
        draws = priorities(seeds[:, None], np.arange(real.shape[1]))
        draws[~real.numpy()] = np.iinfo(np.uint64).max
        drawn = torch.from_numpy(np.argsort(draws)[:, : self.settings.centres])
        weights = nn.functional.one_hot(drawn, real.shape[1]).float()  # [D, C, T]
        is_long = real.sum(1) > self.settings.centres * self.settings.cluster_size
        if is_long.any():
            weights[is_long] = self.k_means(tokens.detach()[is_long], real[is_long], weights[is_long])
        return weights @ tokens, real.gather(1, drawn)

    def k_means(self, points: Tensor, real: Tensor, weights: Tensor) -> Tensor:
        for _ in range(self.settings.lloyd_steps):
            centres = weights @ points
            nearest = (centres.square().sum(2)[:, None] / 2 - points @ centres.mT).argmin(2)
            members = (nn.functional.one_hot(nearest, weights.shape[1]) * real[:, :, None]).mT.float()
            counts = members.sum(2, keepdim=True)
            weights, before = torch.where(counts > 0, members / counts.clamp(min=1), weights), weights
            if torch.equal(weights, before):
                break
        return weights

    def encode_products(self, products: pa.Table, table: Tensor, seeds: np.ndarray, hidden: Tensor) -> Padded:
        rows, real = self.encode(products, table, seeds)
        is_blank = (hidden | ~real.any(1) | (not self.product_text))[:, None]
        if not is_blank.any():
            return rows, real
        stand_ins = nn.functional.normalize(self.blank_product, dim=1).expand(len(rows), -1, -1)
        real = torch.cat([real & ~is_blank, is_blank.expand(stand_ins.shape[:2])], dim=1)
        return torch.cat([rows, stand_ins], dim=1), real

    def forward(self, products: Padded, product_of: Tensor, reviews: Padded) -> Tensor:
        real = products[1][product_of][:, :, None] & reviews[1][:, None, :]
        cosines = (products[0][product_of] @ reviews[0].mT).masked_fill(~real, FILL).flatten(1)
        k = self.settings.top_k
        return self.head(nn.functional.pad(cosines, (0, k), value=FILL).topk(k, dim=1).values)[:, 0]


@torch.inference_mode()
def plain_logits(network: PlainPremise, examples: Examples, batch_reviews: int = BATCH_REVIEWS) -> np.ndarray:
    network.eval()
    table, logits = network.table(examples), []
    hidden = torch.zeros(len(examples.products), dtype=torch.bool)
    products = network.encode_products(examples.products, table, examples.products["text_seed"].to_numpy(), hidden)
    product_of = torch.tensor(examples.product_of)
    for start in range(0, len(examples.reviews), batch_reviews):
        documents = examples.reviews.slice(start, batch_reviews)
        reviews = network.encode(documents, table, documents["text_seed"].to_numpy())
        logits.append(network(products, product_of[start : start + batch_reviews], reviews))
    return torch.cat(logits).numpy()


def plain_losses(
    network: PlainPremise, sample: Sample, settings: TrainingSettings, relevant: int, random: np.random.Generator
) -> Iterator[Tensor]:
    """From an equal generator, these are the lists, draws and hidden descriptions of model/premise/training.py."""
    examples = sample.examples
    sampler = Sampler(examples.product_of, sample.grades, settings.least_positive(relevant))
    table = network.table(examples)
    while True:
        lists = sampler.draw(settings.batch_products, settings.negatives, random)
        rows, product_of = np.unique(examples.product_of[lists.ravel()], return_inverse=True)
        seeds = random.integers(2**64, size=(2, len(rows) + lists.size), dtype=np.uint64)[0]
        hidden = torch.from_numpy(random.random(len(rows)) < settings.blank_products)
        products = network.encode_products(examples.products.take(rows), table, seeds[: len(rows)], hidden)
        reviews = network.encode(examples.reviews.take(lists.ravel()), table, seeds[len(rows) :])
        logits = network(products, torch.from_numpy(product_of), reviews)
        yield listwise_loss(logits.view(lists.shape), logits.new_tensor(sample.grades[lists]))
