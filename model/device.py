"""Chooses the device and the precision for tensors."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from typing import Any

import numpy as np
import torch

from model.cpu_only import is_cpu_forced
from model.errors import UserError, first_line
from model.progress import log

KERNEL_RESULT = 64
# A result agrees with that in float32 on the CPU from this cosine on.
LEAST_COSINE = 0.99
UNUSABLE_GPU_REMEDY = "Install a build of torch that supports it and its driver, or set engine.device = cpu."


def best_device(wish: str = "auto") -> torch.device:
    """Returns the device for `wish`, which is the setting photos.device: auto, cpu or cuda."""
    if wish == "cpu" or is_cpu_forced():
        return torch.device("cpu")
    if reason := why_no_gpu():
        if wish == "cuda":
            raise UserError(f"photos.device is cuda, but {reason}. Run on a machine with a GPU, or set it to auto.")
        return torch.device("cpu")
    # cuDNN rounds to 10 bits by default, which would let a score depend on its batch.
    torch.backends.cudnn.allow_tf32 = False
    return torch.device("cuda")


def why_no_gpu() -> str | None:
    """Returns None if there is a GPU that works."""
    if not torch.cuda.is_available():
        return "no driver or GPU is visible" if torch.version.cuda else "this build of torch has no CUDA"
    failure = kernel_failure(0)
    return failure and f"torch {torch.__version__} cannot use the GPU ({failure})"


@cache
def kernel_failure(gpu: int) -> str | None:
    """Runs a convolution and a matrix product on the GPU, and returns what went wrong, if anything.

    torch calls a GPU available even if it was built without kernels for it, or if cuDNN is missing.
    """
    # `repeatable_kernels` needs it, and it is read only at a process's first matrix product, which is this one.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    try:
        ones = torch.ones(1, 1, 4, 4, device=torch.device("cuda", gpu))
        total = torch.conv2d(ones @ ones, ones).item()
        if total != KERNEL_RESULT:
            raise RuntimeError(f"a test sum gave {total}, not {KERNEL_RESULT}")
    except torch.OutOfMemoryError:
        pass  # It is only busy. The work itself will say so if that lasts.
    except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError) as error:
        log.warning("GPU %d cannot be used (%s). %s", gpu, first_line(error), UNUSABLE_GPU_REMEDY)
        return first_line(error)
    return None


@contextmanager
def repeatable_kernels(device: torch.device) -> Iterator[None]:
    """Has a GPU add up in a fixed order meanwhile. That is slower, and the switch is the whole process's."""
    if device.type != "cuda" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


def half_precision(device: torch.device) -> AbstractContextManager[Any]:
    """Autocasts to float16 on a GPU, and does nothing on a CPU."""
    return torch.autocast("cuda", torch.float16, enabled=device.type == "cuda")


def has_bfloat16() -> bool:
    return torch.cpu._is_avx512_bf16_supported()


def frozen_precision(device: torch.device, on_cpu: str | None) -> torch.dtype:
    """Returns the type in which a frozen encoder runs. Without `on_cpu`, that is the one in which it is fastest."""
    if device.type == "cuda":
        return torch.float16
    if on_cpu == "bfloat16" and not has_bfloat16():
        log.warning("encoders.precision is bfloat16, which is very slow on this CPU. Set it to float32.")
    return torch.bfloat16 if on_cpu == "bfloat16" or (on_cpu is None and has_bfloat16()) else torch.float32


def training_precision(device: torch.device) -> AbstractContextManager[Any]:
    """Autocasts to bfloat16 on a GPU that has it. It has float32's range, so the loss needs no scaling."""
    enabled = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast("cuda", torch.bfloat16) if enabled else nullcontext()


def full_precision(device: torch.device) -> AbstractContextManager[Any]:
    """Suspends `half_precision` or `training_precision`."""
    return torch.autocast(device.type, enabled=False) if torch.amp.is_autocast_available(device.type) else nullcontext()


def least_cosine(found: np.ndarray, expected: np.ndarray) -> float:
    """Compares two results row by row. It is NaN if any value is."""
    found, expected = found.astype(np.float32), expected.astype(np.float32)
    return float(np.min((found * expected).sum(1) / np.linalg.norm(found, axis=1) / np.linalg.norm(expected, axis=1)))


def sent(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """Copies an array to the device.

    From pinned memory a copy is only queued, so the host prepares the next batch while the GPU computes.
    """
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)
