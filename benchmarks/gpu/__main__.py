"""Runs and times each model on the GPU and on the CPU, and fails if their results differ.

python -m benchmarks.gpu [--tiny]
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path


def main() -> int:
    command = argparse.ArgumentParser(description="Checks and times each model on the GPU against the CPU.")
    command.add_argument("--tiny", action="store_true", help="small models and inputs, whose times mean nothing")
    is_tiny = command.parse_args().tiny
    os.environ["HF_HUB_OFFLINE"] = "1"  # It is read on import.
    try:
        from benchmarks.gpu.report import report
        from benchmarks.gpu.synthetic import FULL, TINY
    except ModuleNotFoundError as error:
        sys.exit(
            f"{sys.executable} lacks {error.name}. Install torch, torchvision, timm, transformers, scikit-learn, "
            "Pillow, numpy and pyarrow, or name a Python that has them: make test-gpu PYTHON=FILE"
        )
    with tempfile.TemporaryDirectory() as folder:
        return 0 if report(Path(folder), TINY if is_tiny else FULL) else 1


if __name__ == "__main__":
    sys.exit(main())
