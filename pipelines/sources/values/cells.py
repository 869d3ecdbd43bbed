"""Cleans cells of what they hold besides their text: a serialised list, or the shop page around a review."""

import ast
import json
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipelines.sources.limits import is_too_deep
from pipelines.sources.values.plain.markup import plain_texts

# Amazon opens a review that has a video with this.
VIDEO_MARK = r"\[\[VIDEOID:\w*\]\]\s*"
PAGE_FURNITURE = {
    "title": (r"^\d([.,]\d)? out of 5 stars\s*",),
    "text": (VIDEO_MARK, r"^The media could not be loaded\.\s*", r"\s*(Read more|READ MORE)$"),
}
LIST_OF_TEXTS = r"""^\[\s*(["']|\]|\d[\d.]*\])"""

IDS = ("product_id", "review_id", "group_id", "reviewer_id")
# These keep a spreadsheet from reading an id as a formula or a number: '-bQ2, '007 and ="007". '90s Hits is a name.
GUARDED = r"""^'([-+=@].*|\d\S*)$|^="([^"]*)"$"""
OBJECT = r"""^\[?\s*\{\s*["']"""


def structure_in(cell: str) -> Any:
    """Parses a cell that holds a list or object, as JSON or as pandas writes it into CSV. Returns None otherwise."""
    cell = cell.strip()
    if cell[:1] + cell[-1:] in ("[]", "{}"):
        for parse in (json.loads, literal_in):
            try:
                value = parse(cell)
            except (ValueError, RecursionError, MemoryError):
                continue
            return None if is_too_deep(value) else value
    return None


def literal_in(text: str) -> Any:
    """Parses a Python literal, which runs no code. Its ValueError, unlike Python's errors, quotes none of the text."""
    try:
        value = ast.literal_eval(text)
        repr(value)  # Python reads a hexadecimal number of any length, but may refuse to write it.
    except (ValueError, SyntaxError, TypeError, OverflowError):
        raise ValueError("not a literal") from None
    return value


def cleaned(field: str, cells: pa.Array) -> pa.Array:
    """Returns a field's cells trimmed. Text fields also lose their HTML and the shop page's boilerplate."""
    cells = _without(cells, "\\N")  # How databases write NULL.
    if field in ("description", "category") and pc.any(pc.starts_with(cells, "[")).as_py():
        separator = "\n" if field == "description" else " > "
        cells = pa.array([_joined(cell, separator) for cell in cells.to_pylist()], pa.string())
    elif field != "photos":
        cells = unlisted(cells, joins=field in ("title", "text", "reply"))
    if field in IDS:
        return _unguarded(pc.utf8_trim_whitespace(cells))
    if field == "reply":  # An object would show all its keys, with the private ones.
        cells = pc.if_else(pc.match_substring_regex(cells, OBJECT), None, cells)
    if field not in ("title", "text", "reply", "description", "category", "product_title"):
        return pc.utf8_trim_whitespace(cells)
    # Some scrapers write every line end as a backslash and an n, and open the text with one.
    escaped = pc.starts_with(cells, "\\n ")
    if pc.any(escaped).as_py():
        cells = pc.if_else(escaped, pc.replace_substring(cells, "\\n", "\n"), cells)
    cells = plain_texts(cells)
    for furniture in PAGE_FURNITURE.get(field, ()):
        if pc.any(pc.match_substring_regex(cells, furniture)).as_py():
            cells = _without(pc.replace_substring_regex(cells, furniture, ""), "")
    return cells


def unlisted(cells: pa.Array, joins: bool = False) -> pa.Array:
    """Replaces a list of one value, such as ['text'], with the value. With `joins`, several texts become lines."""
    if not pc.any(pc.starts_with(cells, "[")).as_py():
        return cells
    suspect = pc.match_substring_regex(cells, LIST_OF_TEXTS).fill_null(False)
    values = []
    for cell in cells.filter(suspect).to_pylist():
        items = structure_in(cell)
        is_plain = isinstance(items, list) and all(isinstance(item, str) or not joins for item in items)
        if is_plain and (joins or len(items) < 2):
            cell = "\n".join(map(str, items)).encode(errors="replace").decode() or None
        values.append(cell)
    return pc.replace_with_mask(cells, suspect, pa.array(values, pa.string()))


def without_placeholders(cells: pa.Array) -> pa.Array:
    """Booking.com's data sets write these where a guest left one side empty."""
    return _without(_without(cells, "No Positive"), "No Negative")


def with_features(descriptions: pa.Array, columns: pa.Table) -> pa.Array:
    """Puts the bullet points of an Amazon product before its description, which is often empty."""
    name = next((name for name in ("features", "feature") if name in columns.column_names), None)
    if name is None:
        return descriptions
    features = cleaned("description", columns[name].combine_chunks())
    return pc.coalesce(pc.binary_join_element_wise(features, descriptions, "\n"), features, descriptions)


def _unguarded(ids: pa.Array) -> pa.Array:
    if not any(pc.any(pc.starts_with(ids, guard)).as_py() for guard in "'="):
        return ids
    return pc.replace_substring_regex(ids, GUARDED, r"\1\2")


def _without(cells: pa.Array, marker: str) -> pa.Array:
    """Replaces the cells that equal `marker` with null."""
    is_marker = pc.equal(cells, marker)
    return pc.if_else(is_marker, None, cells) if pc.any(is_marker).as_py() else cells


def _joined(cell: str | None, separator: str) -> str | None:
    """Joins a serialised list of strings. Amazon's descriptions list paragraphs, and its categories list paths."""
    parts = structure_in(cell) if cell and cell.startswith("[") else None
    if isinstance(parts, list) and parts and isinstance(parts[0], list):
        parts = parts[0]
    if isinstance(parts, list) and all(isinstance(part, str) for part in parts):
        return separator.join(parts).encode(errors="replace").decode()
    return cell
