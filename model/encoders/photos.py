"""A photo's vectors from a vision transformer: one for the whole, and one for each cell of a grid."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import adaptive_avg_pool2d, normalize
from transformers import AutoImageProcessor, AutoModel

from model.device import half_precision
from model.encoders.grid import GRID
from model.gpu_memory import BatchLimit
from model.photos.decoding import BadPhotoError, decode
from model.pretrained import from_cache_or_hub, loading

# The whole photo is squeezed into a square of this side. A crop would lose the edges, and with them a torn hem.
PIXELS = 224
BATCH_PHOTOS = {"cpu": 4, "cuda": 64}
REMEDY = (
    "Check the network, or set encoders.photos to a folder that holds the model. "
    "With photos.detector = none, nights run without photos and are not flagged."
)


class PhotoEncoder:
    def __init__(self, name: str, device: torch.device) -> None:
        self.device = device
        self.limit = BatchLimit(BATCH_PHOTOS[device.type], "photos")
        with loading(f"the photo encoder {name}", REMEDY):
            processor = from_cache_or_hub(AutoImageProcessor.from_pretrained, name)
            self.network = from_cache_or_hub(AutoModel.from_pretrained, name, dtype=torch.float32).eval().to(device)
            self.side = PIXELS // self.network.config.patch_size
            # A model that loads but cannot read photos of this size fails here, where the error gets its remedy.
            self._vectors(np.zeros((1, 3, PIXELS, PIXELS), np.float32))
        self.mean = np.array(processor.image_mean, np.float32)
        self.spread = np.array(processor.image_std, np.float32)

    def encode(self, paths: Sequence[Path]) -> list[np.ndarray | str]:
        """Returns each photo's unit vectors as [1 + cells, size] in half precision, or its status if it is bad."""
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            return self.limit.in_batches(lambda batch: self._batch(batch, threads), paths)

    def _batch(self, paths: Sequence[Path], threads: ThreadPoolExecutor) -> list[np.ndarray | str]:
        photos = list(threads.map(self._pixels, paths))
        good = [photo for photo in photos if not isinstance(photo, str)]
        vectors = iter(self._vectors(np.stack(good)) if good else [])
        return [photo if isinstance(photo, str) else next(vectors) for photo in photos]

    def _pixels(self, path: Path) -> np.ndarray | str:
        try:
            photo = decode(path).resize((PIXELS, PIXELS), Image.Resampling.BICUBIC)
        except BadPhotoError as error:
            return str(error)
        return ((np.asarray(photo, np.float32) / 255 - self.mean) / self.spread).transpose(2, 0, 1)

    def _vectors(self, pixels: np.ndarray) -> np.ndarray:
        with torch.inference_mode(), half_precision(self.device):
            outputs = self.network(pixel_values=torch.from_numpy(pixels).to(self.device)).last_hidden_state.float()
        # The class token comes first and the patches last. Some models have other tokens between them.
        patches = outputs[:, -(self.side**2) :].transpose(1, 2).unflatten(2, (self.side, self.side))
        cells = adaptive_avg_pool2d(patches, GRID).flatten(2).transpose(1, 2)
        return normalize(torch.cat([outputs[:, :1], cells], dim=1), dim=2).half().cpu().numpy()
