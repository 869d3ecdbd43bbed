"""A Hugging Face encoder in place of word vectors. It reads the tokens that the other networks read."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
import transformers
from torch import Tensor, nn

from model.errors import UserError
from model.networks.batches import Batch, Modality
from model.networks.gathering import pick
from model.networks.settings import EncoderSettings
from model.pretrained import load_tokenizer, loading
from model.ragged import owners_of

MOST_PIECES = 512
# Texts of like length are encoded together, so that little is padded.
TEXTS_AT_ONCE = 16


class Encoder(nn.Module):
    def __init__(self, network: Any, tokenizer: Any, learning_rate: float) -> None:
        super().__init__()
        self.network = network.float().requires_grad_(learning_rate > 0)
        self.tokenizer = tokenizer
        self.tokenizer.padding_side = self.tokenizer.truncation_side = "right"
        self.learning_rate = learning_rate
        self.size: int = network.config.hidden_size
        # RoBERTa keeps two of its positions for padding.
        positions = getattr(network.config, "max_position_embeddings", MOST_PIECES) - 2
        self.most_pieces = min(MOST_PIECES, positions, tokenizer.model_max_length)

    @classmethod
    def pretrained(cls, settings: EncoderSettings) -> Self:
        remedy = "Set encoder.name to a folder or Hugging Face name of a BERT-like model."
        with loading(f"the encoder {settings.name!r}", remedy):
            tokenizer = load_tokenizer(settings.name)
            network, report = transformers.AutoModel.from_pretrained(settings.name, output_loading_info=True)
        if any("pooler" not in name for name in report["missing_keys"]):
            raise UserError(f"{settings.name!r} lacks some of its weights, which would be left random. {remedy}")
        if network.config.is_encoder_decoder or tokenizer.pad_token is None or not tokenizer.is_fast:
            raise UserError(f"{settings.name!r} is not a text encoder with a padding token. {remedy}")
        return cls(network, tokenizer, settings.learning_rate)

    @classmethod
    def unweighted(cls, folder: Path) -> Self:
        """Builds the encoder that `save` described, with random weights. The caller loads the trained ones."""
        network = transformers.AutoModel.from_config(transformers.AutoConfig.from_pretrained(folder))
        return cls(network, transformers.AutoTokenizer.from_pretrained(folder), 0)

    def save(self, folder: Path) -> None:
        self.network.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def groups_within(self, network: nn.Module) -> list[dict[str, Any]]:
        """Returns the optimiser's parameter groups for `network`, giving this encoder its own learning rate."""
        own = set(self.parameters())
        others = [parameter for parameter in network.parameters() if parameter not in own]
        return [{"params": others}, {"params": list(self.parameters()), "lr": self.learning_rate}]

    def forward(self, batch: Batch) -> tuple[Tensor, Modality]:
        """Returns each document's [CLS] state, and the states of its word pieces, grouped by sentence."""
        text = batch.text
        offsets = np.append(0, np.cumsum(text.group_sizes))
        sentences = pc.binary_join(pa.ListArray.from_arrays(offsets, batch.tokens), " ")
        firsts = np.append(0, np.cumsum(text.document_sizes))
        texts = pc.binary_join(pa.ListArray.from_arrays(firsts, sentences), " ").to_pylist()
        pieces = self.tokenizer(texts, truncation=True, max_length=self.most_pieces, return_offsets_mapping=True)
        states, starts = self._states(pieces["input_ids"])

        # A piece belongs to the sentence in which its last character stands. Special pieces have none.
        sentence_ends = np.append(0, np.cumsum(pc.utf8_length(sentences).to_numpy() + 1))
        rows, sentence_of = [], []
        for document, spans in enumerate(pieces["offset_mapping"]):
            ends = np.array(spans)[:, 1]
            rows.append(starts[document] + np.flatnonzero(ends))
            sentence_of.append(np.searchsorted(sentence_ends, sentence_ends[firsts[document]] + ends[ends > 0]) - 1)
        kept, sizes = np.unique(np.concatenate(sentence_of), return_counts=True)
        document_sizes = np.bincount(owners_of(text.document_sizes)[kept], minlength=len(texts))
        text = replace(
            text, vectors=states, rows=np.concatenate(rows), group_sizes=sizes, document_sizes=document_sizes
        )
        return pick(states, starts), text

    def _states(self, pieces: list[list[int]]) -> tuple[Tensor, np.ndarray]:
        """Returns all the texts' states, padding included, and the row at which each text starts."""
        order = np.argsort([len(text) for text in pieces], kind="stable")
        states = []
        starts = np.zeros(len(pieces), np.int64)
        filled = 0
        for texts in np.array_split(order, math.ceil(len(order) / TEXTS_AT_ONCE)):
            padded = self.tokenizer.pad({"input_ids": [pieces[text] for text in texts]}, return_tensors="pt")
            found = self.network(**padded.to(self.network.device)).last_hidden_state
            starts[texts] = filled + found.shape[1] * np.arange(len(texts))
            states.append(found.flatten(0, 1))
            filled += len(states[-1])
        return torch.cat(states), starts
