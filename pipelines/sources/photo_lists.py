"""A `photos` cell as a list of URLs and absolute paths."""

import json
import os
import re
from pathlib import Path

import pyarrow as pa

URL = r"^([A-Za-z][A-Za-z0-9+.-]*:)?//"
# A comma parts photos only after an image's ending or before a URL, since both may hold commas.
SEPARATOR = re.compile(
    r"[|;\r\n]|(?:(?<=\.(?:jpg|png|gif|bmp|tif))|(?<=\.(?:jpeg|webp|avif|tiff)))\s*,|[,\s](?=\s*https?://)",
    re.IGNORECASE,
)
# How pandas writes a list into a CSV cell.
PYTHON_STRING = re.compile(r"""'([^']*)'|"([^"]*)\"""")


def photo_list(cell: str, folder: Path) -> list[str]:
    cell = cell.strip()
    if cell.startswith("[") and cell.endswith("]"):
        try:
            names = [name for name in json.loads(cell) if isinstance(name, str)]
        except (ValueError, RecursionError):
            names = [single or double for single, double in PYTHON_STRING.findall(cell)]
    else:
        names = SEPARATOR.split(cell)
    names = [name.strip().encode(errors="replace").decode() for name in names if name.strip()]
    return list(dict.fromkeys(name if re.match(URL, name) else os.path.normpath(folder / name) for name in names))


def photo_lists(cells: pa.Array, folder: Path) -> pa.Array:
    lists = [photo_list(cell, folder) if cell else [] for cell in cells.to_pylist()]
    return pa.array(lists, pa.list_(pa.string()))
