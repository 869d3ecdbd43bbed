"""A sentence's vector: the mean of a BERT-like encoder's outputs, at unit length, as sentence-transformers has it."""

import math
import threading
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch.nn.functional import normalize
from transformers import AutoModel

from model.device import frozen_precision, sent
from model.encoders.settings import Precision
from model.encoders.side_by_side import side_by_side
from model.gpu_memory import BatchLimit
from model.pretrained import from_cache_or_hub, load_tokenizer, loading

MOST_TOKENS = 64
WIDTH_STEP = 4
# A night encodes few sentences at a time, and pays for whole batches. Below this size a CPU loses speed.
BATCH_TOKENS = {"cpu": 192, "cuda": 16_384}
REMEDY = (
    "Check the network, or set encoders.text to a folder that holds the model. "
    "With encoders.enabled = false, nights run without it and are not flagged."
)


class SentenceEncoder:
    def __init__(self, name: str, device: torch.device, precision: Precision | None = None) -> None:
        self.device = device
        self._one_call = threading.Lock()  # The tokenizer and the limit have state.
        self.limit = BatchLimit(BATCH_TOKENS[device.type], "tokens")
        with loading(f"the sentence encoder {name}", REMEDY):
            network = from_cache_or_hub(AutoModel.from_pretrained, name, dtype=frozen_precision(device, precision))
            self.network = network.eval().to(device)
            self.tokenizer = from_cache_or_hub(load_tokenizer, name)

    def encode(self, sentences: Sequence[str]) -> np.ndarray:
        """Returns [sentences, size] in half precision."""
        with self._one_call:
            tokens = self.tokenizer(list(sentences), truncation=True, max_length=MOST_TOKENS)["input_ids"]
            return self.limit.fitted(lambda most: self._in_batches(tokens, most), least=MOST_TOKENS)

    def encode_alone(self, tokens: Iterable[int]) -> np.ndarray:
        """Returns the vector of each token, as if it were a whole sentence."""
        with self._one_call:
            opening, *closing = self.tokenizer("")["input_ids"]
            sentences = [[opening, int(token), *closing] for token in tokens]
            return self.limit.fitted(lambda most: self._in_batches(sentences, most), least=MOST_TOKENS)

    def tokens_in(self, sentences: Sequence[str]) -> np.ndarray:
        with self._one_call:
            tokens = self.tokenizer(list(sentences), add_special_tokens=False)["input_ids"]
        return np.array(sorted(set().union(*tokens)), int)

    @property
    def input_embeddings(self) -> np.ndarray:
        """[vocabulary, size]"""
        return self.network.get_input_embeddings().weight.detach().float().cpu().numpy()

    @property
    def tokenizer_definition(self) -> str:
        with self._one_call:
            self.tokenizer("", truncation=True, max_length=MOST_TOKENS)  # It tells the options of the last call.
            return str(self.tokenizer.backend_tokenizer.to_str())

    def _in_batches(self, tokens: list[list[int]], batch_tokens: int) -> np.ndarray:
        # The shape of a batch decides how sums are rounded. So that no vector depends on the rest of its batch, a
        # sentence's own length sets the width, and a batch that is not full is filled with repeats.
        widths = np.array([min(len(ids), WIDTH_STEP) * math.ceil(len(ids) / WIDTH_STEP) for ids in tokens])
        rows_of_batches, batches = [], []
        for width in np.unique(widths).tolist():
            rows = np.flatnonzero(widths == width)
            size = batch_tokens // width
            padded = self.tokenizer.pad(
                {"input_ids": [tokens[row] for row in rows]},
                padding="max_length",
                max_length=width,
                return_tensors="np",
            )
            for batch in np.split(np.arange(len(rows)), range(size, len(rows), size)):
                rows_of_batches.append(rows[batch])
                batches.append({name: column[np.resize(batch, size)] for name, column in padded.items()})
        # Nothing is read back until all are queued, so the host sends the next batch while a GPU computes.
        found = side_by_side(self._vectors, batches, self.device)
        vectors = np.zeros((len(tokens), self.network.config.hidden_size), np.float16)
        for rows, of_batch in zip(rows_of_batches, found, strict=True):
            vectors[rows] = of_batch[: len(rows)].cpu().numpy()
        return vectors

    def _vectors(self, batch: dict[str, np.ndarray]) -> torch.Tensor:
        inputs = {name: sent(column, self.device) for name, column in batch.items()}
        with torch.inference_mode():
            outputs = self.network(**inputs).last_hidden_state.float()
        return normalize((outputs * inputs["attention_mask"][:, :, None]).sum(1))
