"""CSV and TSV.

Read with the standard library's strict parser. After one stray quote, Arrow's and DuckDB's parsers can
merge the rows that follow into one text, or change dialect, with no error.
"""

import csv
import io
import itertools
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from pipelines.sources.rows import BATCH_ROWS, Rows, open_bytes

SEPARATORS = ",\t;|"
MAX_FIELD_CHARACTERS = 16 * 2**20

Record = tuple[int, list[str], str | None]


def read_csv(path: Path) -> Iterator[Rows]:
    csv.field_size_limit(MAX_FIELD_CHARACTERS)
    with io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig", newline="") as file:
        first = next((line for line in file if line.strip()), "")
        file.seek(0)
        records = _records(file, max(SEPARATORS, key=first.count))
        _, header, problem = next(records, (0, [], "it is empty"))
        if problem:
            raise ValueError(f"it has no header row ({problem})")
        batch = list(itertools.islice(records, BATCH_ROWS))
        yield _rows(header, batch)
        while batch := list(itertools.islice(records, BATCH_ROWS)):
            yield _rows(header, batch)


def _records(file: Iterator[str], separator: str) -> Iterator[Record]:
    """Blank rows are skipped. Broken quoting costs the line on which the row starts, and the rest is read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def lines() -> Iterator[str]:
        while line := again.popleft() if again else next(file, ""):
            taken.append(line)
            yield line

    number = 1
    while True:
        try:
            for fields in csv.reader(lines(), delimiter=separator, strict=True):
                if any(field.strip() for field in fields):
                    yield number, fields, None
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            yield number, [], f"broken quoting: {error}"
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def _rows(header: list[str], records: list[Record]) -> Rows:
    width = len(header)
    # Spreadsheets pad a header, or some rows, with empty cells.
    named = max(place for place, name in enumerate(header, start=1) if name.strip())
    blank = [""] * width
    table, problems = [], []
    for _, fields, problem in records:
        if problem is None and (len(fields) < named or any(field.strip() for field in fields[width:])):
            problem = f"wrong number of columns: {len(fields)}, where the header has {named}"
        table.append(blank if problem else (fields + blank)[:width])
        problems.append(problem)
    columns = [pa.array([row[place] or None for row in table], pa.string()) for place in range(width)]
    return Rows(pa.Table.from_arrays(columns, header), [number for number, _, _ in records], problems)
