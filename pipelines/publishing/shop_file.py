"""Reads a CSV file by which the shop steers its pages. A spreadsheet or another program may have written it."""

from collections.abc import Sequence
from pathlib import Path

from model.errors import UserError
from pipelines.sources.formats.csv_file import read_csv
from pipelines.sources.location import LocalFile
from pipelines.sources.names.usual_names import bare
from pipelines.sources.rows import Source


def lines_of(path: Path, columns: Sequence[str], required: Sequence[str]) -> list[tuple[int, dict[str, str]]] | None:
    """Returns each row's line and its cells, by our name for a column or else its own. None without content."""
    if not path.exists() or not path.read_bytes().strip(b"\xef\xbb\xbf \r\n\0"):
        return None
    lines = []
    ours = {bare(name): name for name in columns}
    remedy = f"Its first line must be {','.join(columns)}."
    try:
        for rows in read_csv(Source(LocalFile(path), path.stem, "utf-8", None, set(ours)), pads_short_rows=True):
            names = {column: ours.get(bare(column), column) for column in rows.columns.column_names}
            if lacking := [name for name in required if name not in names.values()]:
                raise UserError(f"{path} has no column {lacking[0]}. {remedy}")
            for line, problem, row in zip(rows.numbers, rows.problems, rows.columns.to_pylist(), strict=True):
                if problem:
                    raise bad_line(path, line, problem)
                lines.append((line, {names[name]: (cell or "").strip() for name, cell in row.items()}))
    except UnicodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from error
    except ValueError as error:
        raise UserError(f"Cannot read {path}: {error}. {remedy}") from error
    return lines


def bad_line(path: Path, line: int, problem: str) -> UserError:
    return UserError(f"Line {line} of {path} cannot be used: {problem}. Correct it or delete it.")
