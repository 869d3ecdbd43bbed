"""Where tensors are computed."""

from contextlib import AbstractContextManager
from typing import Any

import torch

from model.errors import UserError


def best_device(wish: str = "auto") -> torch.device:
    """`wish` is photos.device: auto, cpu or cuda."""
    if wish == "cuda" and not torch.cuda.is_available():
        raise UserError(f"photos.device is cuda, but {why_no_gpu()}. Run on a machine with a GPU, or set it to auto.")
    if wish == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    # cuDNN rounds to 10 bits by default, which would let a score depend on its batch.
    torch.backends.cudnn.allow_tf32 = False
    return torch.device("cuda")


def why_no_gpu() -> str:
    return "no driver or GPU is visible" if torch.version.cuda else "this build of torch has no CUDA"


def half_precision(device: torch.device) -> AbstractContextManager[Any]:
    """On a GPU only."""
    return torch.autocast("cuda", torch.float16, enabled=device.type == "cuda")
