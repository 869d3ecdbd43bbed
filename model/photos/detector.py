"""What every detector offers, and its settings."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np
from PIL.Image import Image

from model.bounds import at_least, share


@dataclass(frozen=True)
class PhotoSettings:
    detector: Literal["detr", "none"] = "detr"
    weights: str | None = None  # None: the detector's published weights
    size: int = 320
    min_regions: int = 10
    max_regions: int = 32
    min_confidence: float = 0.5
    max_photos: int = 4

    def __post_init__(self) -> None:
        at_least(32, self, "size")
        at_least(1, self, "min_regions", "max_photos")
        at_least(self.min_regions, self, "max_regions")
        share(self, "min_confidence")


class Regions(NamedTuple):
    """One photo's regions, the most confident first."""

    boxes: np.ndarray  # [regions, 4]: left, top, right, bottom, as shares of the upright photo
    classes: list[str]
    confidences: np.ndarray
    features: np.ndarray  # [regions, size], fp16


class Detector(Protocol):
    def detect(self, photo: Image) -> Regions: ...


def load_detector(settings: PhotoSettings) -> Detector:
    from model.photos.detr import Detr

    return Detr(settings)
