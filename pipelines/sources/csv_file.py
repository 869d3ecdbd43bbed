"""CSV and TSV.

Read with the standard library's strict parser. After one stray quote, Arrow's and DuckDB's parsers can
merge the rows that follow into one text, or change dialect, with no error.
"""

import csv
import itertools
from collections import deque
from collections.abc import Iterator
from typing import IO

from pipelines.sources.corpora import REVIEW_CORPORA, corpus_of
from pipelines.sources.grid import HEADER_ROWS, Record, find_header, rows_below
from pipelines.sources.limits import MAX_LINE_CHARACTERS, lines_of
from pipelines.sources.rows import Rows, Source

SEPARATORS = ",\t;|"
SAMPLE_LINES = 100_000


def read_csv(source: Source) -> Iterator[Rows]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    with source.open_text() as file:
        headers = {}
        for separator in SEPARATORS:
            top = list(itertools.islice(_records(lines_of(file), separator, quoted=True), HEADER_ROWS))
            file.seek(0)
            if top or separator == SEPARATORS[0]:
                headers[separator] = find_header(top, source.known_names)
        separator, header = max(
            headers.items(), key=lambda pair: (pair[1].likeness[0], -pair[1].place, len(pair[1].cells))
        )
        corpus = corpus_of(header.cells, REVIEW_CORPORA)
        quoted = separator != "\t" or ((corpus is None or corpus.quoted) and _tsv_is_quoted(file, len(header.cells)))
        file.seek(0)
        yield from rows_below(header, _records(lines_of(file), separator, quoted))


def _tsv_is_quoted(file: IO[str], width: int) -> bool:
    """Databases write TSV with no quoting. There, a line that leaves a quote open is not followed by fragments."""
    left_open = fragments = 0
    for line in itertools.islice(lines_of(file), SAMPLE_LINES):
        if line.count("\t") != width - 1:
            fragments += bool(line.strip())
        elif '"' in line:
            left_open += any(problem for _, _, problem in _records(iter([line]), "\t", quoted=True))
    return left_open <= fragments


def _records(file: Iterator[str], separator: str, quoted: bool) -> Iterator[Record]:
    """Blank rows are skipped. Broken quoting costs the line on which the row starts, and the rest is read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def lines() -> Iterator[str]:
        while line := again.popleft() if again else next(file, ""):
            taken.append(line)
            yield line

    number = 1
    while True:
        reader = csv.reader(lines(), delimiter=separator, quotechar='"' if quoted else None, strict=True)
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield number, cells, None
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            yield number, [], f"broken quoting: {error}"
            number += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()
