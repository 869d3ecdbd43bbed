"""Prints rows, so that users' text cannot act as a terminal's control codes or a spreadsheet's formula."""

import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pipelines.delivery.text_formats import Rows, json_object, write_csv

if TYPE_CHECKING:
    from flows.runtime.summary import Summary

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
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


def print_csv(header: Sequence[str], rows: Rows) -> None:
    write_csv(header, rows, sys.stdout)


def print_json(header: Sequence[str], rows: Rows) -> None:
    names: list[str] = []
    for name in header:  # A join can repeat a name, and an object would keep only one of the values.
        names.append(name if name not in names else f"{name}_{len(names) + 1}")
    separator = ""
    sys.stdout.write("[")
    for row in rows:
        sys.stdout.write(f"{separator}\n{json_object(names, row)}")
        separator = ","
    sys.stdout.write("\n]\n")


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
