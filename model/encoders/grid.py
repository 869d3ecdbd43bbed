"""The regions of an encoded photo are the cells of a square grid, row by row."""

import numpy as np

GRID = 8
CELLS = GRID * GRID


def cell_boxes() -> np.ndarray:
    """Returns [CELLS, 4]: left, top, right and bottom, as shares of the photo."""
    rows, columns = np.divmod(np.arange(CELLS), GRID)
    return np.column_stack([columns, rows, columns + 1, rows + 1]) / GRID


def place_of(cell: int) -> str:
    """Says in words where a cell lies, such as "top left"."""
    row, column = (int(3 * (index + 0.5) / GRID) for index in divmod(cell, GRID))
    return f"{('top', '', 'bottom')[row]} {('left', '', 'right')[column]}".strip() or "centre"
