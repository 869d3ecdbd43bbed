"""The sentence encoder of this process. It is loaded when the first sentence needs it."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from model.spared_imports import without_collecting
from pipelines.engine.caches import kept
from pipelines.engine.work import Cost
from pipelines.stages.encoder_source import SECONDS_TO_LOAD_AN_ENCODER, EncoderSource

if TYPE_CHECKING:
    import torch

    from model.encoders.sentence_encoder import SentenceEncoder

PASSAGES_PER_SECOND = 150
# Enough for a reader's sample, which is all of a small shop, and would otherwise be encoded twice.
MOST_REMEMBERED = 30_000
_ONE_AT_A_TIME = threading.Lock()


def encoding_cost(passages: float) -> Cost:
    return Cost(passages / PASSAGES_PER_SECOND, SECONDS_TO_LOAD_AN_ENCODER, "auto", is_encoding=True)


def sentence_encoder(source: EncoderSource) -> "SentenceEncoder":
    return _loaded(source)[0]


def encoded(source: EncoderSource, sentences: Sequence[str]) -> np.ndarray:
    with _ONE_AT_A_TIME:
        encoder, known = _loaded(source)
        if len(known) > MOST_REMEMBERED:
            known.clear()
        if new := sorted({sentence for sentence in sentences if sentence not in known}):
            known.update(zip(new, encoder.encode(new), strict=True))
        return np.array([known[sentence] for sentence in sentences], np.float32)


@kept(1)
@without_collecting()
def _loaded(source: EncoderSource) -> tuple["SentenceEncoder", dict[str, np.ndarray]]:
    from model.device import best_device

    return _encoder(source, best_device()), {}


# A night has several jobs for it, and it holds nothing of a shop's.
@kept(1, outlives_job=True)
def _encoder(source: EncoderSource, device: "torch.device") -> "SentenceEncoder":
    from model.encoders.sentence_encoder import SentenceEncoder

    return SentenceEncoder(source.opened(), device, source.precision)
