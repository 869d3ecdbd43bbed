"""Dataclasses of arrays and numbers, stored without pickles."""

from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from safetensors.numpy import load_file, save

T = TypeVar("T")


def save_arrays(record: Any, path: Path) -> None:
    arrays = {field.name: np.array(getattr(record, field.name), order="C") for field in fields(record)}
    path.write_bytes(save(arrays))


def load_arrays(kind: type[T], path: Path) -> T:
    return kind(**{name: array if array.ndim else array.item() for name, array in load_file(path).items()})
