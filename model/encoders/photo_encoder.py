"""A photo's vectors from a vision transformer: one for the whole, and one for each cell of a grid."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import adaptive_avg_pool2d, normalize
from transformers import AutoImageProcessor, AutoModel

from model.device import frozen_precision, half_precision, sent
from model.encoders.grid import GRID
from model.encoders.settings import Precision
from model.encoders.side_by_side import side_by_side
from model.gpu_memory import BatchLimit
from model.photos.decoding import BadPhotoError, decode
from model.pretrained import from_cache_or_hub, loading

# The whole photo is squeezed into a square of this side. A crop would lose the edges, and with them a torn hem.
PIXELS = 224
# A large JPEG is decoded at a smaller size. Down to this one, its vectors keep a median cosine of 0.999.
DECODED_PIXELS = 336
BATCH_PHOTOS = {"cpu": 4, "cuda": 64}
REMEDY = (
    "Check the network, or set encoders.photos to a folder that holds the model. "
    "With photos.detector = none, nights run without photos and are not flagged."
)


class PhotoEncoder:
    def __init__(self, name: str, device: torch.device, precision: Precision | None = None) -> None:
        self.device = device
        self.limit = BatchLimit(BATCH_PHOTOS[device.type], "photos")
        # On a GPU the weights stay in float32, and `half_precision` casts them.
        self.dtype = torch.float32 if device.type == "cuda" else frozen_precision(device, precision or "float32")
        # On a CPU, torch's fused attention is no faster in bfloat16 than in float32. Plain products take half its time.
        how = {"dtype": self.dtype, "attn_implementation": "eager" if self.dtype == torch.bfloat16 else None}
        with loading(f"the photo encoder {name}", REMEDY):
            processor = from_cache_or_hub(AutoImageProcessor.from_pretrained, name)
            self.network = from_cache_or_hub(AutoModel.from_pretrained, name, **how).eval().to(device)
            self.side = PIXELS // self.network.config.patch_size
            self.mean = torch.tensor(processor.image_mean, device=device)
            self.spread = torch.tensor(processor.image_std, device=device)
            # A model that loads but cannot read photos of this size fails here, where the error gets its remedy.
            self._vectors(np.zeros((1, PIXELS, PIXELS, 3), np.uint8))

    def encode(self, paths: Sequence[Path]) -> list[np.ndarray | str]:
        """Returns each photo's unit vectors as [1 + cells, size] in half precision, or its status if it is bad."""
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            # The threads decode later photos while the network reads earlier ones.
            decoding = [threads.submit(_pixels, path) for path in paths]
            return self.limit.fitted(lambda most: self._in_batches(decoding, most))

    def _in_batches(self, decoding: Sequence[Future[np.ndarray | str]], size: int) -> list[np.ndarray | str]:
        batches = [decoding[start : start + size] for start in range(0, len(decoding), size)]
        # Nothing is read back until all are queued, so the host sends the next batch while a GPU computes.
        found = side_by_side(self._batch, batches, self.device)
        vectors = (photo for batch in found for photo in batch.cpu().numpy())
        return [photo if isinstance(photo, str) else next(vectors) for photo in map(Future.result, decoding)]

    def _batch(self, decoding: Sequence[Future[np.ndarray | str]]) -> torch.Tensor:
        """Returns the vectors of the photos that could be decoded."""
        good = [photo for photo in map(Future.result, decoding) if not isinstance(photo, str)]
        if not good:
            return torch.empty(0)
        # The shape of a batch decides how sums are rounded, which shows in so few bits. So every batch is full.
        repeats = good[:1] * (BATCH_PHOTOS["cpu"] - len(good)) if self.dtype == torch.bfloat16 else []
        return self._vectors(np.stack(good + repeats))[: len(good)]

    def _vectors(self, photos: np.ndarray) -> torch.Tensor:
        pixels = ((sent(photos, self.device) / 255 - self.mean) / self.spread).permute(0, 3, 1, 2).to(self.dtype)
        with torch.inference_mode(), half_precision(self.device):
            outputs = self.network(pixel_values=pixels).last_hidden_state.float()
        # The class token comes first and the patches last. Some models have other tokens between them.
        patches = outputs[:, -(self.side**2) :].transpose(1, 2).unflatten(2, (self.side, self.side))
        cells = adaptive_avg_pool2d(patches, GRID).flatten(2).transpose(1, 2)
        return normalize(torch.cat([outputs[:, :1], cells], dim=1), dim=2).half()


def _pixels(path: Path) -> np.ndarray | str:
    try:
        return np.asarray(decode(path, DECODED_PIXELS).resize((PIXELS, PIXELS), Image.Resampling.BICUBIC))
    except BadPhotoError as error:
        return str(error)
