"""The table [encoders]."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Precision = Literal["bfloat16", "float32"]


@dataclass(frozen=True)
class FrozenEncoderSettings:
    enabled: bool = True
    text: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    photos: str = "facebook/dinov2-small"
    share: float = 0  # the least share of the passages that the sentence encoder reads itself
    # On a CPU. With None, sentences are encoded in the fastest precision, and photos in float32.
    precision: Precision | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.share <= 1:
            raise ValueError("share must be between 0 and 1")


def fastest_precision() -> Precision:
    """Returns bfloat16 if this CPU has instructions for it. It does not ask torch, which takes seconds to load."""
    described = Path("/proc/cpuinfo")
    return "bfloat16" if described.exists() and "avx512_bf16" in described.read_text() else "float32"
