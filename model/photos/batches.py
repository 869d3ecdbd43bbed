"""Keeps a detector busy: threads decode ahead of it, and photos of one shape go through it together."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch

from model.gpu_memory import BatchLimit
from model.photos.decoding import BadPhotoError, decode
from model.photos.detector import Detector, Regions

# On a CPU, a batch is no faster than its photos one by one.
BATCH_PHOTOS = {"cpu": 1, "cuda": 32}


class Batcher:
    def __init__(self, detector: Detector, batch_photos: int | None = None) -> None:
        self.detector = detector
        most = batch_photos or BATCH_PHOTOS[detector.device.type]
        self.limit = BatchLimit(most, "photos", "Stop the other programs on it, lower photos.size")

    def detect(self, paths: Sequence[Path]) -> list[Regions | str]:
        """Returns each photo's regions, or its status if it has none. All the photos are held in memory, resized."""
        found: dict[int, Regions | str] = {}
        waiting: dict[tuple[int, ...], dict[int, np.ndarray]] = defaultdict(dict)
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            for number, photo in enumerate(threads.map(self._decoded, paths)):
                if isinstance(photo, str):
                    found[number] = photo
                    continue
                waiting[photo.shape][number] = photo
                if len(waiting[photo.shape]) >= self.limit.most:
                    found |= self._detected(waiting.pop(photo.shape))
        for photos in waiting.values():
            found |= self._detected(photos)
        return [found[number] for number in range(len(paths))]

    def _decoded(self, path: Path) -> np.ndarray | str:
        try:
            return self.detector.settings.resized(decode(path))
        except BadPhotoError as error:
            return str(error)

    def _detected(self, photos: dict[int, np.ndarray]) -> dict[int, Regions | str]:
        """Runs the detector on photos of one shape, halving the batch whenever the GPU runs out of memory."""
        found = self.limit.in_batches(self.detector.detect, list(photos.values()))
        return {number: _checked(regions) for number, regions in zip(photos, found, strict=True)}


def _checked(regions: Regions) -> Regions | str:
    """Returns a status in place of empty or overflowed regions, so that one photo cannot turn scores into NaN."""
    return regions if len(regions.classes) and np.isfinite(regions.features).all() else "no usable region"
