"""Gives each local GPU to one worker, so that it holds one model."""

import os
import sys
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from model.cpu_only import is_cpu_forced

VISIBLE = "CUDA_VISIBLE_DEVICES"
# A GPU's driver makes one of these: NVIDIA's, that of Windows for WSL, and AMD's.
DRIVER_FILES = "/dev/nvidiactl", "/dev/dxg", "/dev/kfd"


def has_used_gpu() -> bool:
    torch = sys.modules.get("torch")
    return bool(torch and torch.cuda.is_initialized())


def local_gpus(wish: str) -> list[str]:
    """Returns the GPUs' names for CUDA_VISIBLE_DEVICES. With `wish` cuda, it is an error if there is none."""
    if wish == "cpu" or is_cpu_forced():
        return []
    if wish == "auto" and not any(map(os.path.exists, DRIVER_FILES)):
        return []  # This spares the flow torch's seconds and memory.
    import torch

    from model.device import best_device

    if not torch.cuda.is_available():
        best_device(wish)  # For cuda, this raises the error.
        return []
    # Each worker tries its own GPU. Trying them here would take memory on every one.
    count = torch.cuda.device_count()
    return os.environ[VISIBLE].split(",")[:count] if VISIBLE in os.environ else list(map(str, range(count)))


@cache
def claim_gpu(gpus: tuple[str, ...], folder: Path) -> FileLock | None:
    """Restricts this process to one GPU that no other worker of the job has. Call it before CUDA is first used."""
    for number, gpu in enumerate(gpus):
        lock = FileLock(folder / f"gpu-{number}.lock", thread_local=False)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            continue
        os.environ[VISIBLE] = gpu
        return lock  # The cache holds it until the process ends.
    return None
