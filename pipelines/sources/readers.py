"""Chooses a file's reader by its name, and turns any failure into a clear message."""

import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow as pa

from model.errors import UserError
from pipelines.sources.csv_file import read_csv
from pipelines.sources.json_lines import read_json_lines
from pipelines.sources.parquet_file import read_parquet
from pipelines.sources.rows import Rows

READERS = {
    ".csv": read_csv,
    ".tsv": read_csv,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".json": read_json_lines,
    ".parquet": read_parquet,
}
KINDS = f"{', '.join(READERS)}, each plain or with .gz"


def reader_of(path: Path) -> Callable[[Path], Iterator[Rows]] | None:
    return READERS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def read_rows(path: Path) -> Iterator[Rows]:
    reader = reader_of(path)
    if reader is None:
        raise UserError(f"Cannot tell from its name what kind of file {path} is. The kinds are {KINDS}.")
    try:
        yield from reader(path)
    except UnicodeDecodeError as error:
        raise UserError(
            f"{path} is not UTF-8 text. Save it as UTF-8 (in Excel: CSV UTF-8), or if it is gzipped, "
            "end its name in .gz."
        ) from error
    except (OSError, EOFError, ValueError, zlib.error, pa.ArrowException) as error:
        raise UserError(f"Cannot read {path}: {error}. Export or copy it again.") from error
