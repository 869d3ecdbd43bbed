"""JSON Lines: one object a line."""

import io
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from pipelines.sources.rows import BATCH_ROWS, Rows, open_bytes

# Numbers stay as they were written, so a 17-digit id loses nothing.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def read_json_lines(path: Path) -> Iterator[Rows]:
    with io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig") as file:
        lines = ((number, line) for number, line in enumerate(file, start=1) if line.strip())
        batch = list(itertools.islice(lines, BATCH_ROWS))
        if not batch:
            raise ValueError("it is empty")
        # Some lines of a larger document are valid by themselves, and would be ranked without the others.
        if (opening := batch[0][1].strip()).startswith("[") or opening == "{":
            raise ValueError("it is one JSON document, not an object a line (jq -c '.[]' converts an array)")
        while batch:
            objects, problems = zip(*(_parse(line) for _, line in batch), strict=True)
            names = list(dict.fromkeys(name for row in objects for name in row))
            columns = [pa.array([_text(row.get(name)) for row in objects], pa.string()) for name in names]
            table = pa.Table.from_arrays(columns, [_text(name) for name in names])
            yield Rows(table, [number for number, _ in batch], list(problems))
            batch = list(itertools.islice(lines, BATCH_ROWS))


def _parse(line: str) -> tuple[dict[str, Any], str | None]:
    try:
        row = DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        return {}, f"not valid JSON: {getattr(error, 'msg', 'nested too deeply')}"
    return (row, None) if isinstance(row, dict) else ({}, "not a JSON object")


def _text(value: Any) -> str | None:
    if value is None:
        return None
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True, ensure_ascii=False)
    # A site that cuts a text in the middle of an emoji leaves half a surrogate pair.
    return text.encode(errors="replace").decode()
