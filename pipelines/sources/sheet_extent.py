"""Refuses a sheet with a stray far cell. Loading it would take memory for every cell up to that one."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

from pipelines.sources.limits import LimitError

# A sheet may span this many cells, or this many for each that is filled.
FREE_CELLS = 5_000_000
CELLS_FOR_EACH_FILLED = 50
# A cell that has only a format closes itself, and takes no memory.
FILLED_CELL = re.compile(
    rb"""<(?:\w{1,9}:)?c\s[^<>]{0,200}?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]{0,200}(?<!/)><(?!/)"""
)
LONGEST_TAG = 500


def check_extent(path: Path, sheet: str) -> None:
    filled = 0
    lowest = rightmost = (0, 0, "A1")
    with (
        zipfile.ZipFile(path) as book,
        suppress(KeyError, ElementTree.ParseError),
        book.open(_part_of(book, sheet)) as xml,
    ):
        carried = b""
        while block := xml.read(2**22):
            block = carried + block
            carried = block[-LONGEST_TAG:]
            if cells := FILLED_CELL.findall(block):
                filled += len(cells)
                lowest = max(lowest, _place(*max(cells, key=lambda cell: int(cell[1]))))
                farthest = _place(*max(cells, key=lambda cell: (len(cell[0]), cell[0])))
                rightmost = max(rightmost, farthest, key=lambda place: place[1])
    if lowest[0] * rightmost[1] > max(FREE_CELLS, CELLS_FOR_EACH_FILLED * filled):
        far = " and ".join(dict.fromkeys([lowest[2], rightmost[2]]))
        raise LimitError(
            f"the sheet {sheet!r} reaches to {far}, which is beyond the limit for its {filled:,} filled cells",
            "Delete the stray cell there, or copy the reviews into a new workbook",
        )


def _place(letters: bytes, digits: bytes) -> tuple[int, int, str]:
    """Returns a cell's row, its column and its name."""
    column = 0
    for letter in letters:
        column = 26 * column + letter - ord("A") + 1
    return int(digits), column, (letters + digits).decode()


def _part_of(book: zipfile.ZipFile, sheet: str) -> str:
    """Returns the name of the sheet's XML within the workbook. Raises KeyError if it is not where it usually is."""
    relations = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    attributes = {element.get("name"): element.attrib for element in sheets}[sheet]
    target = targets[{name.rpartition("}")[2]: value for name, value in attributes.items()}["id"]]
    return target.removeprefix("/") if target.startswith("/") else f"xl/{target}"
