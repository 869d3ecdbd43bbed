"""`make test-gpu`, as far as it can be tested without a GPU."""

import os
import subprocess
import sys
import threading
from importlib.metadata import PackageNotFoundError, packages_distributions, requires
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from benchmarks.gpu import feeding, report
from benchmarks.gpu.checks import Check
from benchmarks.gpu.synthetic import TINY
from model.cpu_only import is_cpu_forced

NEEDED = ("torch", "torchvision", "timm", "transformers", "scikit-learn", "pillow", "numpy", "pyarrow")
WITHOUT_OTHERS = """
import runpy, sys
from importlib.machinery import PathFinder

others, find_spec = set(sys.argv.pop().split()), PathFinder.find_spec
PathFinder.find_spec = lambda name, *where: None if name in others else find_spec(name, *where)
runpy.run_module("benchmarks.gpu", run_name="__main__")
"""


def other_modules():
    """Returns the installed modules that installing NEEDED would not bring."""
    brought, waiting = set(), list(NEEDED)
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name not in brought:
            brought.add(name)
            try:
                needs = map(Requirement, requires(name) or [])
            except PackageNotFoundError:
                continue
            waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    owners = packages_distributions()
    others = {module for module in owners if brought.isdisjoint(map(canonicalize_name, owners[module]))}
    return others - {"benchmarks", "model", "pipelines", *sys.stdlib_module_names}


@pytest.mark.slow
def test_it_runs_on_the_cpu_with_eight_libraries_and_no_downloaded_model(tmp_path):
    others = other_modules()
    assert {"lightgbm", "duckdb", "gensim", "pytest"} <= others
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_OTHERS, "--tiny", " ".join(others)],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.endswith("All 7 checks ran on the CPU alone. This says nothing about a GPU.\n")
    assert [done.stdout.count(words) for words in ("ok:", "one at a time", "on the GPU", "target")] == [7, 2, 0, 0]


def test_a_result_that_differs_or_an_error_fails_it_and_the_other_checks_still_run(tmp_path, monkeypatch, capsys):
    def giving(row):
        return lambda shop: Check("1 row", lambda: lambda: np.array([[1.0, 1.0] if is_cpu_forced() else row]))

    checks = {"far": giving([1, 0.7]), "nan": giving([1, np.nan]), "error": giving([1, 1, 1]), "near": giving([1, 0.9])}
    monkeypatch.setattr(report, "CHECKS", checks)
    assert not report.report(tmp_path, TINY)
    assert capsys.readouterr().out.endswith("FAILED: far, nan, error.\n")
    assert not is_cpu_forced()


@pytest.mark.parametrize(
    ("answer", "said"),
    [("85", "busy 85% of the time. The target of 80% is met"), ("40", "80% is missed"), ("[N/A]", "is not known")],
)
def test_how_busy_the_gpu_was_is_what_nvidia_smi_says(monkeypatch, answer, said):
    asked = threading.Event()

    def nvidia_smi(command, **options):
        asked.set()
        return subprocess.CompletedProcess(command, 0, f"{answer}\n".encode())

    calls = []

    def read(photos):
        calls.append(len(photos))
        if calls.count(feeding.PHOTOS_IN_A_CALL) == 2:  # The first is the warm-up.
            asked.wait(30)

    monkeypatch.setattr(feeding.subprocess, "run", nvidia_smi)
    monkeypatch.setattr(feeding, "SECONDS", 0)
    monkeypatch.setattr(feeding, "SECONDS_TO_SETTLE", 0)
    rates, busy = feeding.feeding(read, [Path("a"), Path("b")], "GPU-0")
    assert calls == [1, 1, 512, 1, 1, 512]
    assert ("The target of 8 is" in rates, said in busy) == (True, True)
