"""The grid of a comic's panels."""

import math

from .geometry import Rect

_GUTTER_SHARE = 0.02  # This is a share of the side of a square with the area of all panels.
_EMPTY_CELL_COST = 0.4


def frames(count: int, box: Rect) -> list[Rect]:
    """Return the panels in reading order, each as near to a square as it can be. A short last row is widened."""
    most_columns_first = range(count, 0, -1)
    columns = min(most_columns_first, key=lambda option: _grid_cost(count, option, box))
    rows = math.ceil(count / columns)
    gutter = _GUTTER_SHARE * math.sqrt(box.area)
    grid = box.grown(gutter / 2)
    panels = []
    for panel_index in range(count):
        row, column = divmod(panel_index, columns)
        panels_in_row = min(columns, count - row * columns)
        cell = grid.cell(column, row, columns=panels_in_row, rows=rows)
        panels.append(cell.inset(gutter / 2))
    return panels


def _grid_cost(count: int, columns: int, box: Rect) -> float:
    """Return a cost that is higher the farther the cells are from squares, and the more of them are empty."""
    rows = math.ceil(count / columns)
    cell_width = box.width / columns
    cell_height = box.height / rows
    empty_cells = rows * columns - count
    return abs(math.log(cell_width / cell_height)) + _EMPTY_CELL_COST * empty_cells
