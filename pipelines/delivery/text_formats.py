"""Writes rows as CSV or JSON, so that users' text cannot act as a spreadsheet's formula."""

import csv
import io
import itertools
import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import IO, Any

Rows = Iterable[Sequence[Any]]

CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
# An id such as -4Bx_q calls no function, and must stay as written to be joined on.
PLAIN_ID = re.compile(r"[\w-]+")


def write_csv(header: Sequence[str], rows: Rows, file: IO[str]) -> None:
    """On stdout, which may be a terminal or be piped to one, control characters become spaces.

    So do those that reverse the text's direction.
    """
    is_printed = file is sys.stdout
    line = io.StringIO()
    writer = csv.writer(line)  # It quotes only the characters of its own line end, which must therefore be CRLF.
    escaped = (
        [_cell(name, _spaced(value) if is_printed else value) for name, value in zip(header, row, strict=True)]
        for row in rows
    )
    for cells in itertools.chain([header], escaped):
        line.seek(0)
        line.truncate()
        writer.writerow(cells)
        text = line.getvalue().removesuffix("\r\n")
        file.write(f"{CONTROLS.sub(' ', text) if is_printed else text}\n")


def write_json_lines(header: Sequence[str], rows: Rows, file: IO[str]) -> None:
    file.writelines(f"{json_object(header, row)}\n" for row in rows)


def json_object(names: Sequence[str], row: Sequence[Any]) -> str:
    return json.dumps(_plain(dict(zip(names, row, strict=True))))


def _spaced(value: Any) -> Any:
    """It comes before the check for formulas, since a space may uncover one."""
    return CONTROLS.sub(" ", value) if isinstance(value, str) else value


def _cell(column: str, value: Any) -> Any:
    """Prefixes an apostrophe to text that a spreadsheet would run as a formula."""
    if not isinstance(value, str) or not FORMULA.match(value):
        return value
    return value if column.endswith("_id") and PLAIN_ID.fullmatch(value) else f"'{value}"


def _plain(value: Any) -> Any:
    """Converts a value to what JSON can hold. NaN and infinity become null, and unknown types become text."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)
