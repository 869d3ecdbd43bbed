"""A review's cells in the shop's own columns. The catalogue keeps them together in one text, with their names."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

BEFORE_NAME, BEFORE_CELL = "\x1e", "\x1f"
LONGEST_CELL = 60
# One value is written in many ways, by Parquet, a database, pandas or a spreadsheet. It is stored in one.
SPELLINGS = (
    (f"[{BEFORE_NAME}{BEFORE_CELL}]", " "),
    (r"^(null|nan|none|n/a|na|#n/a|\\n|-|<na>)$", ""),
    ("^true$", "1"),
    ("^false$", "0"),
    (r"^(-?[1-9]\d{0,2}),(\d{3})(?:,(\d{3}))?(?:,(\d{3}))?(\.\d+)?$", r"\1\2\3\4\5"),
    (r"^(-?\d+),(\d+)$", r"\1.\2"),
    (r"^(-?\d+)\.0+$", r"\1"),
)
NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?$"


def tidied(cells: pa.Array) -> pa.Array:
    distinct = cells.fill_null("").dictionary_encode()
    values = pc.utf8_slice_codeunits(pc.utf8_lower(pc.utf8_trim_whitespace(distinct.dictionary)), 0, LONGEST_CELL)
    for pattern, replacement in SPELLINGS:
        values = pc.replace_substring_regex(values, pattern, replacement)
    return values.take(distinct.indices)


def packed(columns: Mapping[str, pa.Array]) -> pa.Array:
    pieces = [piece for name in sorted(columns, key=_label) for piece in (_label(name), tidied(columns[name]))]
    return pc.binary_join_element_wise(*pieces, "")


def unpacked(own_cells: pa.ChunkedArray, name: str) -> pa.Array:
    """Returns one column. A cell is "" if it is empty, and null if the column was not read."""
    pattern = f"{re.escape(_label(name))}(?P<cell>[^{BEFORE_NAME}]*)"
    return pc.struct_field(pc.extract_regex(own_cells.combine_chunks(), pattern), "cell")


def numbers_in(cells: pa.Array) -> np.ndarray:
    """Returns NaN for a tidied cell that is no number."""
    numbers = pc.if_else(pc.match_substring_regex(cells, NUMBER), cells, None)
    return numbers.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _label(name: str) -> str:
    return f"{BEFORE_NAME}{name.casefold()}{BEFORE_CELL}"
