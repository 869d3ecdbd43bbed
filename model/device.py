"""Where tensors are computed."""

import torch


def best_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    # cuDNN rounds to 10 bits by default, which would let a score depend on its batch.
    torch.backends.cudnn.allow_tf32 = False
    return torch.device("cuda")
