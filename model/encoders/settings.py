"""The table [encoders]."""

from dataclasses import dataclass

from model.bounds import at_least


@dataclass(frozen=True)
class FrozenEncoderSettings:
    enabled: bool = True
    text: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    photos: str = "facebook/dinov2-small"
    top: int = 5  # how many of each product's first places are checked

    def __post_init__(self) -> None:
        at_least(1, self, "top")
