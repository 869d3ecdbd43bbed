"""overrides.csv, in which the shop pins, hides and allows reviews."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pipelines.publishing.shop_file import bad_line, lines_of
from pipelines.workspace import atomic

PIN, HIDE, ALLOW = "pin", "hide", "allow"
COLUMNS = ("product_id", "review_id", "action", "position")
# A spreadsheet may write a whole number as 2.0.
POSITION = re.compile(r"0*([1-9]\d{0,8})(?:[.,]0*)?", re.ASCII)


class Override(NamedTuple):
    product_id: str
    review_id: str
    action: str
    position: int | None = None
    line: int = 0
    notes: tuple[tuple[str, str], ...] = ()  # the shop's own columns, which are kept and not read


def read_overrides(path: Path) -> list[Override] | None:
    """Returns None if the file is missing or blank.

    Raises UserError for a row that cannot be read, since skipping it could show a review that is to be hidden.
    """
    lines = lines_of(path, COLUMNS, required=COLUMNS[:3])
    return None if lines is None else [_override(cells, line, path) for line, cells in lines]


def write_overrides(path: Path, overrides: Iterable[Override]) -> None:
    rows = [dict(zip(COLUMNS, override, strict=False)) | dict(override.notes) for override in overrides]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys([*COLUMNS, *(name for row in rows for name in row)])))
    writer.writeheader()
    writer.writerows(rows)
    # Without the mark, Excel takes the file for a local encoding.
    atomic.write_bytes(path, text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig"))


def _override(cells: dict[str, str], line: int, path: Path) -> Override:
    action = cells["action"].lower()
    written = cells.get("position", "")
    position = POSITION.fullmatch(written)
    if not cells["product_id"] or not cells["review_id"]:
        raise bad_line(path, line, "it needs a product_id and a review_id")
    if action not in (PIN, HIDE, ALLOW):
        raise bad_line(path, line, f"the action {cells['action']!r} is not pin, hide or allow")
    if written and not position:
        raise bad_line(path, line, f"the position {written!r} is not a whole number from 1 up")
    notes = tuple((name, cell) for name, cell in cells.items() if name not in COLUMNS)
    number = int(position[1]) if position and action == PIN else None
    return Override(cells["product_id"], cells["review_id"], action, number, line, notes)
