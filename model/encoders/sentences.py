"""A sentence's vector: the mean of a BERT-like encoder's outputs, at unit length, as sentence-transformers has it."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer

from model.device import half_precision
from model.pretrained import from_cache_or_hub, loading

MOST_TOKENS = 48
WIDTH_STEP = 4
BATCH_TOKENS = {"cpu": 1024, "cuda": 65_536}
REMEDY = (
    "Check the network, or set encoders.text to a folder that holds the model. "
    "With encoders.enabled = false, nights run without it and are not flagged."
)


class SentenceEncoder:
    def __init__(self, name: str, device: torch.device) -> None:
        self.device = device
        with loading(f"the sentence encoder {name}", REMEDY):
            self.network = from_cache_or_hub(AutoModel, name, dtype=torch.float32).eval().to(device)
            self.tokenizer = from_cache_or_hub(AutoTokenizer, name)

    def encode(self, sentences: Sequence[str]) -> np.ndarray:
        """Returns [sentences, size] in half precision."""
        tokens = self.tokenizer(list(sentences), truncation=True, max_length=MOST_TOKENS)["input_ids"]
        # A sentence is padded according to its own length, so its vector does not depend on the rest of its batch.
        widths = np.array([WIDTH_STEP * math.ceil(len(ids) / WIDTH_STEP) for ids in tokens])
        vectors = np.zeros((len(sentences), self.network.config.hidden_size), np.float16)
        for width in np.unique(widths).tolist():
            rows = np.flatnonzero(widths == width)
            size = BATCH_TOKENS[self.device.type] // width
            for batch in np.split(rows, range(size, len(rows), size)):
                vectors[batch] = self._vectors([tokens[row] for row in batch], width)
        return vectors

    def _vectors(self, tokens: list[list[int]], width: int) -> np.ndarray:
        padded = self.tokenizer.pad({"input_ids": tokens}, padding="max_length", max_length=width, return_tensors="pt")
        with torch.inference_mode(), half_precision(self.device):
            outputs = self.network(**padded.to(self.device)).last_hidden_state.float()
        return normalize((outputs * padded["attention_mask"][:, :, None]).sum(1)).cpu().numpy()
