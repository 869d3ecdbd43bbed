"""model2vec's word vectors, distilled from the same encoder as ours. They see no passage of the shop."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from model2vec import StaticModel
from model2vec.distill import distill_from_model
from model2vec.distill.inference import apply_pca, compute_weights
from transformers import AutoModel

from model.pretrained import from_cache_or_hub, load_tokenizer
from pipelines.stages.encoder_source import EncoderSource

# The defaults of model2vec's `distill`.
PCA_DIMS, SIF_COEFFICIENT = 256, 1e-4
DEFAULT, WITHOUT_PCA = "model2vec", "model2vec without PCA"


class Static(NamedTuple):
    model: StaticModel
    rotation: np.ndarray  # from the model's space back into the encoder's

    def restored(self, passages: list[str]) -> np.ndarray:
        return self.model.encode(passages) @ self.rotation


def static_models(source: EncoderSource, cache: Path) -> dict[str, Static]:
    """The recipes differ only in their last steps, so they share the slow one, in which every token is encoded."""
    plain = _tokens_alone(source, cache / source.id)
    tokens = plain.embedding
    weights = compute_weights(len(tokens), SIF_COEFFICIENT).astype(np.float32)[:, None]
    reduced = apply_pca(tokens, PCA_DIMS).astype(np.float32)
    # The columns of `reduced` are orthogonal and have no mean, so this gives the principal components.
    components = reduced.T @ (tokens - tokens.mean(0)) / np.square(reduced).sum(0)[:, None]
    return {
        name: Static(StaticModel(weights * vectors, plain.tokenizer, normalize=True), rotation)
        for name, vectors, rotation in ((DEFAULT, reduced, components), (WITHOUT_PCA, tokens, np.eye(tokens.shape[1])))
    }


def _tokens_alone(source: EncoderSource, folder: Path) -> StaticModel:
    if not folder.exists():
        network = from_cache_or_hub(AutoModel.from_pretrained, source.opened(), dtype=torch.float32)
        tokenizer = from_cache_or_hub(load_tokenizer, source.opened())
        draft = folder.with_suffix(".draft")
        distill_from_model(network, tokenizer, device="cpu", pca_dims=None, sif_coefficient=None).save_pretrained(draft)
        draft.rename(folder)
    return StaticModel.from_pretrained(folder)
