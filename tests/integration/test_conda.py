"""Builds environment.yml, and runs the tests of tests/detectron2_only in it."""

import os
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.integration


def test_faster_rcnn_in_the_environment_file(repository, tmp_path):
    micromamba = shutil.which("micromamba")
    assert micromamba, "The integration tests need micromamba on the PATH, to install detectron2 from conda-forge."
    prefix = tmp_path / "conda"
    try:
        subprocess.run([micromamba, "create", "-qy", "-p", prefix, "-f", "environment.yml"], cwd=repository, check=True)
        python = prefix / "bin" / "python"
        subprocess.run([python, "-m", "pip", "install", "-q", "pytest", "hypothesis", "psutil"], check=True)
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        tests = [python, "-m", "pytest", "--basetemp", tmp_path / "inner", "tests/detectron2_only/faster_rcnn.py"]
        assert subprocess.run(tests, cwd=repository, env=environment).returncode == 0
    finally:
        shutil.rmtree(prefix, ignore_errors=True)  # Gigabytes.
