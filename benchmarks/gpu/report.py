"""Runs each check on the best device and on the CPU, and prints how they compare."""

import time
import traceback
from pathlib import Path

import numpy as np
import torch

from benchmarks.gpu.checks import CHECKS, Check
from benchmarks.gpu.feeding import feeding
from benchmarks.gpu.synthetic import Shop, Size
from model.cpu_only import force_cpu
from model.device import LEAST_COSINE, UNUSABLE_GPU_REMEDY, least_cosine, why_no_gpu


def report(folder: Path, size: Size) -> bool:
    """Returns whether all results agree. Every check runs, whatever the others find."""
    gpu = None
    if not (reason := why_no_gpu()):
        properties = torch.cuda.get_device_properties(0)
        gpu = f"GPU-{properties.uuid}"
        print(f"On {properties.name}, against float32 on the CPU.")
    elif torch.cuda.is_available():
        print(f"FAILED: {reason}. {UNUSABLE_GPU_REMEDY}")
        return False
    else:
        print(f"There is no GPU: {reason}. Each check runs twice on the CPU, and compares the two runs.")
    print(f"torch {torch.__version__}, CPU threads: {torch.get_num_threads()}. Seeded weights, synthetic inputs.\n")

    shop, failed = Shop(folder, size), []
    for name, check_of in CHECKS.items():
        print(name, flush=True)
        try:
            agrees = _compare(check_of(shop), gpu)
        except Exception:
            print(traceback.format_exc())
            agrees = False
        failed += [] if agrees else [name]
    if failed:
        print(f"\nFAILED: {', '.join(failed)}.")
    elif gpu:
        print(f"\nAll {len(CHECKS)} results on the GPU agree with the CPU's.")
    else:
        print(f"\nAll {len(CHECKS)} checks ran on the CPU alone. This says nothing about a GPU.")
    return not failed


def _compare(check: Check, gpu: str | None) -> bool:
    found, seconds = _run(check, warms_up=bool(gpu))
    force_cpu(True)
    try:
        expected, cpu_seconds = _run(check, warms_up=False)
    finally:
        force_cpu(False)
    cosine = least_cosine(found, expected)
    agrees = cosine >= LEAST_COSINE
    print(f"  {check.amount}: {seconds:.2f} s {'on the GPU, ' if gpu else ''}and {cpu_seconds:.2f} s on the CPU")
    print(f"  {'ok' if agrees else 'DIFFERS'}: the least cosine is {cosine:.5f}, and must be {LEAST_COSINE} or more")
    if check.load_for_photos:
        for line in feeding(check.load_for_photos(), check.photos, gpu):
            print(f"  {line}")
    return agrees


def _run(check: Check, warms_up: bool) -> tuple[np.ndarray, float]:
    """The result is an array on the host, so a GPU has finished when the clock stops."""
    work = check.load()
    if warms_up:
        work()
    started = time.perf_counter()
    return work(), time.perf_counter() - started
