"""Finding the empty rectangles on a printed page. The search works on a coarse grid of cells."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from .geometry import Rect

_CELL = 12  # This is the side of a cell, in the scene's units.
_MOST_INK_IN_EMPTY_CELL = 3  # out of 255
_FRAMED_SHARE = 0.6  # If more of the page than this is enclosed, the line around it is a frame and not a figure.
_FLOODED = 2  # The flood fill needs a value that is neither empty (0) nor busy (1).

_MOST_CANDIDATES = 400
_MOST_RESULTS = 4
_SAME_PLACE_DISTANCE = 3 * _CELL  # A rectangle that reaches no farther out of a larger one adds nothing.
_SHORTEST_SIDE = 8 * _CELL
_CLEARANCE = 2 * _CELL


def find_empty_rects(ink: Any, taken: Sequence[Rect]) -> list[Rect]:
    """Return the largest rectangles that are clear of the ink, of figures and of the taken boxes, largest first.

    `ink` is a boolean array with one pixel for each unit of the scene.
    """
    busy = _busy_cells(ink)
    for rect in taken:
        _mark_busy(busy, rect)
    candidates = sorted(_free_rectangles(busy), key=lambda rect: rect.area, reverse=True)

    distinct: list[Rect] = []
    for rect in candidates[:_MOST_CANDIDATES]:
        if not any(larger.grown(_SAME_PLACE_DISTANCE).contains(rect) for larger in distinct):
            distinct.append(rect)
    largest = distinct[:_MOST_RESULTS]
    return [rect.inset(_CLEARANCE) for rect in largest if min(rect.width, rect.height) > _SHORTEST_SIDE]


def _busy_cells(ink: Any) -> Any:
    """Return, for each cell, whether it is printed on or lies inside a figure."""
    height, width = ink.shape
    columns = max(width // _CELL, 1)
    rows = max(height // _CELL, 1)
    ink_image = Image.fromarray(ink.astype(np.uint8) * 255)
    ink_per_cell = np.asarray(ink_image.resize((columns, rows), Image.Resampling.BOX))
    printed = ink_per_cell > _MOST_INK_IN_EMPTY_CELL

    enclosed = _enclosed_cells(printed)
    if enclosed.mean() > _FRAMED_SHARE:
        return printed
    return printed | enclosed


def _enclosed_cells(printed: Any) -> Any:
    """Return the empty cells that a flood from the edges of the page cannot reach."""
    with_border = np.pad(printed, 1).astype(np.uint8)
    image = Image.fromarray(with_border).copy()  # An image that shares an array's memory cannot be drawn on.
    ImageDraw.floodfill(image, (0, 0), _FLOODED)
    without_border = np.asarray(image)[1:-1, 1:-1]
    return without_border == 0


def _mark_busy(busy: Any, rect: Rect) -> None:
    """Change `busy` in place: mark the cells under the rectangle, and one more on every side."""
    first_column = max(int(rect.left / _CELL) - 1, 0)
    first_row = max(int(rect.top / _CELL) - 1, 0)
    last_column = int(rect.right / _CELL) + 1
    last_row = int(rect.bottom / _CELL) + 1
    busy[first_row : last_row + 1, first_column : last_column + 1] = True


def _free_rectangles(busy: Any) -> list[Rect]:
    """Return, for each row of cells, the free rectangles that end on it and cannot grow sideways or upward."""
    _, columns = busy.shape
    heights = np.zeros(columns, dtype=int)  # Each column has this many free cells, counted upward from the row.
    found = []
    for bottom, busy_in_row in enumerate(busy, 1):
        heights = np.where(busy_in_row, 0, heights + 1)
        found += _rectangles_under(heights.tolist(), bottom)
    return found


class _OpenRectangle(NamedTuple):
    """A rectangle of cells whose right edge is not yet known."""

    left: int
    height: int


def _rectangles_under(heights: list[int], bottom: int) -> list[Rect]:
    """Return the widest rectangles under a histogram with these heights, which rises from the line `bottom`."""
    found = []
    stack: list[_OpenRectangle] = []  # Each is taller than the one before it.
    for column, height in enumerate([*heights, 0]):  # The final 0 closes all that are still open.
        left = column
        while stack and stack[-1].height >= height:
            closed = stack.pop()
            left = closed.left
            if closed.height > height:
                top = bottom - closed.height
                found.append(Rect(left * _CELL, top * _CELL, column * _CELL, bottom * _CELL))
        stack.append(_OpenRectangle(left, height))
    return found
