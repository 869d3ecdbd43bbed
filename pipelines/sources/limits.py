"""Limits far above any real file, so that a broken or hostile one is refused before it fills memory or disk."""

import gzip
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

MAX_LINE_CHARACTERS = 16 * 2**20
MAX_NESTING = 64
MAX_COLUMNS = 2000
# A longer column name is no field's, and is costly to repeat.
LONGEST_NAME = 1000
# A JSON document or a workbook is held in memory whole.
MAX_DOCUMENT_BYTES = 2**30
# Reviews compress to between a third and a twentieth. Small files may have any compression ratio.
MAX_PACKING = 200
FREELY_PACKED_BYTES = 64 * 2**20


class LimitError(ValueError):
    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause}. {remedy}.")


def line_too_long() -> LimitError:
    return LimitError(
        f"a line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters",
        "Remove or shorten that row, and check that each row ends in a line break",
    )


def lines_of(file: IO[str]) -> Iterator[str]:
    while line := file.readline(MAX_LINE_CHARACTERS + 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise line_too_long()
        yield line


def is_too_deep(value: Any, levels: int = MAX_NESTING) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(is_too_deep(item, levels - 1) for item in inner if isinstance(item, dict | list))


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise LimitError(
            f"it has more than the limit of {MAX_COLUMNS:,} columns",
            "Export only the columns that hold reviews, with one review in each row",
        )


def check_document(size: int) -> None:
    if size > MAX_DOCUMENT_BYTES:
        raise LimitError(
            f"it is over the limit of {MAX_DOCUMENT_BYTES:,} bytes for a JSON document or a workbook",
            "Save it as CSV or JSON Lines, or split it",
        )


def zip_entries(path: Path) -> list[zipfile.ZipInfo]:
    """Lists the files in a zip file. Damage can look like a newer format, or like a name in another encoding."""
    try:
        with zipfile.ZipFile(path) as archive:
            return [entry for entry in archive.infolist() if entry.filename and not entry.is_dir()]
    except (NotImplementedError, UnicodeError) as error:
        raise zipfile.BadZipFile("its list of files is damaged") from error


def unpacked_size(path: Path) -> int:
    """Returns a file's size once decompressed. Reading stops at the limit, so a zip bomb fails quickly."""
    size = path.stat().st_size
    limit = max(FREELY_PACKED_BYTES, MAX_PACKING * size)
    if path.suffix.lower() == ".gz":
        size = 0
        with gzip.open(path) as file:
            while size <= limit and (block := file.read(2**20)):
                size += len(block)
    elif path.suffix.lower() in (".xlsx", ".zip"):
        size = sum(entry.file_size for entry in zip_entries(path))
    if size > limit:
        raise LimitError(
            f"it unpacks to more than the limit of {MAX_PACKING} times its size",
            "If it is what it should be, unpack it, or save it as CSV",
        )
    return size
