"""Where word vectors come from."""

from dataclasses import dataclass

from model.bounds import at_least


@dataclass(frozen=True)
class EmbeddingSettings:
    path: str | None = None  # a file of vectors; the other settings are for training some without an encoder
    size: int = 100
    epochs: int = 3
    min_count: int = 3
    subword_buckets: int = 100_000
    max_texts: int = 200_000

    def __post_init__(self) -> None:
        at_least(1, self, "size", "epochs", "min_count", "subword_buckets", "max_texts")
