"""What every detector offers, and its settings."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

import numpy as np
from PIL import Image

from model.bounds import at_least, share

if TYPE_CHECKING:
    import torch

DetectorName = Literal["faster-rcnn", "detr", "none"]
# Both were trained with a short side of 800 pixels and a long side of at most 1333.
LONG_SIDE_RATIO = 1333 / 800
LEAST_SIDE = 32


@dataclass(frozen=True)
class DetectorChoices:
    """What the user chooses about detection."""

    detector: DetectorName = "detr"
    weights: str | None = None  # None: the detector's published weights
    size: int = 320
    min_regions: int = 10
    max_regions: int = 32
    min_confidence: float = 0.5
    max_photos: int = 4

    def __post_init__(self) -> None:
        at_least(LEAST_SIDE, self, "size")
        at_least(1, self, "min_regions", "max_photos")
        at_least(self.min_regions, self, "max_regions")
        share(self, "min_confidence")


@dataclass(frozen=True)
class PhotoSettings(DetectorChoices):
    """All that a photo's regions depend on."""

    # False only for a stored model that learned from Faster R-CNN's regions while they could repeat a box.
    is_distinct: bool = True

    @property
    def facts(self) -> dict[str, Any]:
        """What fingerprints and model ids are made of. Those from before `is_distinct` stay as they were."""
        facts = asdict(self)
        if self.detector != "faster-rcnn" or not self.is_distinct:
            del facts["is_distinct"]
        return facts

    def resized(self, photo: Image.Image) -> np.ndarray:
        """[height, width, RGB], as a detector takes it."""
        scale = min(self.size / min(photo.size), self.size * LONG_SIDE_RATIO / max(photo.size))
        width, height = (max(LEAST_SIDE, round(side * scale)) for side in photo.size)
        return np.asarray(photo.resize((width, height), Image.Resampling.BILINEAR))

    def kept(self, confidences: np.ndarray) -> np.ndarray:
        """Which regions to keep, the best first. Product shots often show no COCO object, hence the least number."""
        count = np.clip(np.sum(confidences >= self.min_confidence), self.min_regions, self.max_regions)
        return np.argsort(-confidences, kind="stable")[:count]


class Regions(NamedTuple):
    """One photo's regions, the most confident first."""

    boxes: np.ndarray  # [regions, 4]: left, top, right, bottom, as shares of the upright photo
    classes: list[str]
    confidences: np.ndarray
    features: np.ndarray  # [regions, size], fp16


class Detector(Protocol):
    settings: PhotoSettings
    device: "torch.device"

    def detect(self, photos: Sequence[np.ndarray]) -> list[Regions]:
        """For resized photos of one shape. Nothing is padded, so a photo's regions do not depend on its batch."""
        ...
