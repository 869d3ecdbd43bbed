"""The networks' sizes, their training and their pretrained encoder. Comments give the PREMISE paper's symbols."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from model.bounds import at_least, share
from model.encoders.settings import Precision
from model.labels import TOP_LABEL

Scale = Literal["tokens", "sentences", "sentence_ngrams", "regions", "photos", "photo_ngrams"]
TEXT_SCALES: tuple[Scale, ...] = get_args(Scale)[:3]
PHOTO_SCALES: tuple[Scale, ...] = get_args(Scale)[3:]


@dataclass(frozen=True)
class NetworkSettings:
    text_size: int = 128
    photo_size: int = 256
    shared_size: int = 128
    layers: int = 1
    heads: int = 4
    feedforward_size: int = 256
    dropout: float = 0.2
    top_k: int = 96  # K
    cluster_size: int = 4  # r
    lloyd_steps: int = 10
    scales: tuple[Scale, ...] = ("tokens", "sentences", "sentence_ngrams", "regions", "photos")
    precision: Precision = "float32"  # in which a CPU reads text when it scores

    def __post_init__(self) -> None:
        at_least(1, self, "text_size", "photo_size", "shared_size", "layers", "heads", "feedforward_size")
        at_least(1, self, "top_k", "cluster_size", "lloyd_steps")
        share(self, "dropout")
        if self.text_size % self.heads or self.photo_size % self.heads:
            raise ValueError("heads must divide both text_size and photo_size")
        if not set(self.scales) & set(TEXT_SCALES):
            raise ValueError(f"scales must hold at least one of {', '.join(TEXT_SCALES)}")

    @property
    def centres(self) -> int:  # C
        return math.ceil(math.sqrt(self.top_k))


@dataclass(frozen=True)
class TrainingSettings:
    seed: int = 0
    learning_rate: float = 5e-4
    batch_products: int = 32  # B
    negatives: int = 3
    positive_label: int | None = None  # None: the least relevant label
    blank_products: float = 0.1
    max_steps: int = 1500
    dev_every: int = 150
    patience: int = 4
    dev_reviews: int = 20_000
    window_megabytes: int = 1000
    max_reviews: int = 120_000

    def __post_init__(self) -> None:
        at_least(0, self, "seed")
        at_least(1e-9, self, "learning_rate")
        at_least(1, self, "batch_products", "negatives", "max_steps", "dev_every", "patience")
        at_least(1, self, "dev_reviews", "window_megabytes", "max_reviews")
        share(self, "blank_products")
        if self.positive_label is not None and not 1 <= self.positive_label <= TOP_LABEL:
            raise ValueError(f"positive_label must be from 1 to {TOP_LABEL}")

    def least_positive(self, relevant: int) -> int:
        """Returns the lowest label that counts as positive in training."""
        return self.positive_label or relevant


@dataclass(frozen=True)
class EncoderSettings:
    """The pretrained text encoder of premise-bert and bert-cls."""

    name: str = "google-bert/bert-base-uncased"  # a Hugging Face name or a folder
    learning_rate: float = 1e-5

    def __post_init__(self) -> None:
        at_least(0, self, "learning_rate")
