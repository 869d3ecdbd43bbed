"""Parses a `photos` cell into a list of URLs and absolute paths."""

import os
import re
from pathlib import Path
from typing import Any

import pyarrow as pa

from pipelines.sources.cells import structure_in

URL = r"^([A-Za-z][A-Za-z0-9+.-]*:)?//"
# A comma separates photos only after an image extension or before a URL, since paths and URLs may hold commas.
SEPARATOR = re.compile(
    r"[|;\r\n]|(?:(?<=\.(?:jpg|png|gif|bmp|tif))|(?<=\.(?:jpeg|webp|avif|tiff)))\s*,|[,\s](?=\s*https?://)",
    re.IGNORECASE,
)
# Where a photo is an object, the best of its sizes.
ADDRESS_KEYS = ("large_image_url", "large", "hi_res", "original", "original_url", "url", "urls", "src", "path")
NOTHING = ("", "null", "nan", "none", "n/a", "na", "#n/a", "\\n", "-")


def addresses_in(cell: Any) -> list[str]:
    """Returns the photo addresses in a cell, which may be an object, a list, or text with separators."""
    if isinstance(cell, dict):
        return addresses_in(next((cell[key] for key in ADDRESS_KEYS if cell.get(key)), None))
    if isinstance(cell, list):
        addresses = []
        for item in cell:
            if isinstance(item, str):
                addresses.append(item)
            else:
                addresses += addresses_in(item)
        return addresses
    if not isinstance(cell, str):
        return []
    structure = structure_in(cell)
    return SEPARATOR.split(cell) if structure is None else addresses_in(structure)


def photo_list(cell: str, folder: Path) -> list[str]:
    """Returns a cell's distinct URLs and paths. Relative paths start at `folder`."""
    names = [name.strip().encode(errors="replace").decode() for name in addresses_in(cell)]
    names = [name for name in names if name.lower() not in NOTHING]
    found = [name if re.match(URL, name) else os.path.normpath(folder / name) for name in names]
    return list(dict.fromkeys(found))


def photo_lists(cells: pa.Array, folder: Path) -> pa.Array:
    if cells.null_count == len(cells):
        return pa.ListArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), len(cells) + 1), pa.array([], pa.string()))
    lists = [photo_list(cell, folder) if cell else [] for cell in cells.to_pylist()]
    return pa.array(lists, pa.list_(pa.string()))
