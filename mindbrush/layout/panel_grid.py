"""Where a comic's panels stand."""

import math

from .geometry import Rect

_GUTTER_SHARE = 0.02  # of the side of a square with the area of all panels


def frames(count: int, box: Rect) -> list[Rect]:
    """The panels in reading order, in the rows that bring them nearest to a square. A short last row is widened."""

    def awkwardness(columns: int) -> float:
        rows = math.ceil(count / columns)
        return abs(math.log(box.width / columns / (box.height / rows))) + 0.4 * (rows * columns - count)

    columns = min(range(count, 0, -1), key=awkwardness)
    rows = math.ceil(count / columns)
    gutter = _GUTTER_SHARE * math.sqrt(box.area)
    outer = box.inset(-gutter / 2)
    found = []
    for number in range(count):
        row, column = divmod(number, columns)
        in_row = min(columns, count - row * columns)
        cell = outer.part(column / in_row, row / rows, (column + 1) / in_row, (row + 1) / rows)
        found.append(cell.inset(gutter / 2))
    return found
