"""A Hugging Face encoder, fine-tuned whole. A token's weight is the last layer's attention to it from [CLS]."""

import math
from typing import Any

import numpy as np
import pyarrow.compute as pc
import torch
import transformers
from torch import Tensor, nn

from model.errors import UserError
from model.pretrained import load_tokenizer, loading
from model.ragged import starts_of
from model.study.domain import LabelledTexts
from model.study.texts import Texts
from model.study.training import Attentive, Schedule

MOST_PIECES = 128
# Texts of like length are encoded together, so that little is padded.
TEXTS_AT_ONCE = 8
SCHEDULE = Schedule(batch=16, epochs=2, most_steps=None, most_steps_between_checks=500, learning_rate=5e-5)


def load_encoder(name: str) -> tuple[Any, Any]:
    remedy = "Give --encoder a folder or Hugging Face name of a BERT-like model, or leave it out with --without bert."
    with loading(f"the encoder {name!r}", remedy):
        tokenizer = load_tokenizer(name, padding_side="right", truncation_side="right")
        # The faster kernels return no attention.
        encoder, report = transformers.AutoModel.from_pretrained(
            name, attn_implementation="eager", output_loading_info=True
        )
    if any("pooler" not in weight for weight in report["missing_keys"]):
        raise UserError(f"{name!r} lacks some of its weights, which would be left random. {remedy}")
    if encoder.config.is_encoder_decoder or None in (tokenizer.pad_token, tokenizer.cls_token) or not tokenizer.is_fast:
        raise UserError(f"{name!r} is not a text encoder with padding and [CLS] tokens. {remedy}")
    return encoder.float(), tokenizer


class Bert(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.encoder, self.tokenizer = load_encoder(name)
        self.head = nn.Linear(self.encoder.config.hidden_size, 2)
        # RoBERTa keeps two of its positions for padding.
        self.most_pieces = min(MOST_PIECES, getattr(self.encoder.config, "max_position_embeddings", 512) - 2)

    def forward(self, texts: Texts, attend: bool = False) -> tuple[Tensor, np.ndarray | None]:
        tokens = texts.tokens.to_pylist()
        starts = starts_of(texts.sizes)
        joined = [" ".join(tokens[start : start + size]) for start, size in zip(starts, texts.sizes, strict=True)]
        pieces = self.tokenizer(joined, truncation=True, max_length=self.most_pieces, return_offsets_mapping=True)
        order = np.argsort([len(text) for text in pieces["input_ids"]], kind="stable")
        states, attention = [], []
        for rows in np.array_split(order, math.ceil(len(order) / TEXTS_AT_ONCE)):
            padded = self.tokenizer.pad({"input_ids": [pieces["input_ids"][row] for row in rows]}, return_tensors="pt")
            found = self.encoder(**padded.to(self.head.weight.device), output_attentions=attend)
            states.append(found.last_hidden_state[:, 0])
            if attend:
                attention += list(found.attentions[-1][:, :, 0].mean(1).cpu().numpy())
        places = np.argsort(order)
        outputs = self.head(torch.cat(states)[places.tolist()])
        if not attend:
            return outputs, None
        lengths = np.split(pc.utf8_length(texts.tokens).to_numpy(), starts[1:])
        reviews = zip(lengths, pieces["offset_mapping"], places, strict=True)
        return outputs, np.concatenate([_by_token(own, spans, attention[place]) for own, spans, place in reviews])


def _by_token(lengths: np.ndarray, spans: list[tuple[int, int]], attention: np.ndarray) -> np.ndarray:
    """Sums the word pieces' attention by token. Tokens that were cut off get NaN.

    A piece belongs to the token that holds its last character. Special pieces belong to none.
    """
    ends = np.array(spans)[:, 1]
    tokens = np.searchsorted(np.cumsum(lengths + 1) - 1, ends[ends > 0])
    read = np.bincount(tokens, attention[: len(ends)][ends > 0])
    weights = np.full(len(lengths), np.nan)
    weights[: len(read)] = read / max(read.sum(), np.finfo(float).tiny)
    return weights


def fit_bert(name: str, train: LabelledTexts, dev: LabelledTexts) -> Attentive:
    return Attentive(lambda: Bert(name), SCHEDULE, train, dev)
