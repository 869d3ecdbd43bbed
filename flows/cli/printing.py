"""Prints rows, so that users' text cannot act as a terminal's control codes or a spreadsheet's formula."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from flows.runtime.summary import Summary

Rows = Iterable[Sequence[Any]]

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
# An id such as -4Bx_q calls no function, and must stay as written to be joined on.
PLAIN_ID = re.compile(r"[\w-]+")
UNLIMITED_WIDTH = 100_000


def printable(text: str) -> str:
    """Replaces control characters, including those that reverse the text's direction, with a space."""
    return CONTROLS.sub(" ", text)


def print_table(header: Sequence[str], rows: Rows) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(Text(printable(name)), overflow="fold") for name in header), box=box.SIMPLE_HEAD)
    table.show_edge = table.pad_edge = False
    for row in rows:
        table.add_row(*(Text("NULL" if value is None else printable(str(value))) for value in row))
    Console(width=None if sys.stdout.isatty() else UNLIMITED_WIDTH).print(table)


def print_csv(header: Sequence[str], rows: Rows, file: IO[str] | None = None) -> None:
    writer = csv.writer(file or sys.stdout, lineterminator="\n")
    writer.writerow(header)
    for row in rows:
        writer.writerow([_cell(name, value) for name, value in zip(header, row, strict=True)])


def print_json(header: Sequence[str], rows: Rows) -> None:
    names: list[str] = []
    for name in header:  # A join can repeat a name, and an object would keep only one of the values.
        names.append(name if name not in names else f"{name}_{len(names) + 1}")
    separator = ""
    sys.stdout.write("[")
    for row in rows:
        sys.stdout.write(f"{separator}\n{_json_object(names, row)}")
        separator = ","
    sys.stdout.write("\n]\n")


def print_json_lines(header: Sequence[str], rows: Rows, file: IO[str]) -> None:
    file.writelines(f"{_json_object(header, row)}\n" for row in rows)


def print_summary(summary: "Summary") -> None:
    flags = [f"Flagged: {flag}." for flag in summary.flags]
    for line in (summary.caption, *summary.notes, *flags):
        if line:
            print(printable(line))
    if summary.counts:
        print(", ".join(f"{name} {count:,}" for name, count in summary.counts.items()))
    for title, (header, *rows) in summary.shown():
        print(f"\n{title}")
        print_table(header, rows)


def _cell(column: str, value: Any) -> Any:
    """Prefixes an apostrophe to text that a spreadsheet would run as a formula."""
    if not isinstance(value, str) or not FORMULA.match(value):
        return value
    return value if column.endswith("_id") and PLAIN_ID.fullmatch(value) else f"'{value}"


def _json_object(names: Sequence[str], row: Sequence[Any]) -> str:
    return json.dumps(_plain(dict(zip(names, row, strict=True))))


def _plain(value: Any) -> Any:
    """Converts a value to what JSON can hold. NaN and infinity become null, and unknown types become text."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value if value is None or isinstance(value, str | int) else str(value)
