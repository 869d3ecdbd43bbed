"""What every reader yields: rows as text, each with its place in the file."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pyarrow as pa

BATCH_ROWS = 16_384


@dataclass(frozen=True)
class Rows:
    columns: pa.Table  # strings; names may repeat
    numbers: list[int]  # the line on which each row starts, or its number in a Parquet file
    problems: list[str | None]  # why a row could not be read; its columns are then null


def open_bytes(path: Path) -> IO[bytes] | gzip.GzipFile:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")
