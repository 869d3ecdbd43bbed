"""Gives each local GPU to one worker, so that it holds one model."""

import os
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

VISIBLE = "CUDA_VISIBLE_DEVICES"


def local_gpus(wish: str) -> list[str]:
    """Returns the working GPUs' names for CUDA_VISIBLE_DEVICES. With `wish` cuda, it is an error if there is none."""
    if wish == "cpu":
        return []
    import torch

    from model.device import best_device, kernel_failure

    count = torch.cuda.device_count() if best_device(wish).type == "cuda" else 0
    names = os.environ[VISIBLE].split(",") if VISIBLE in os.environ else list(map(str, range(count)))
    return [names[number] for number in range(count) if not kernel_failure(number)]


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
