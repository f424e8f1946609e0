"""A table, with columns as wide as their content needs."""

import re
from typing import Annotated

from pydantic import Field

from ..colours import ink_on
from ..errors import LayoutError, NoRoomError
from ..fields import Words
from ..geometry import Rect
from ..scene import Scene
from ..typesetter import Text, is_right_to_left
from .base import Block, BlockType

_NUMBER = re.compile(r"[-−+≈~<>$€£¥ ]{0,3}\d[\d\s.,'’]*[^\d]{0,8}|[-–—]?")
_SIDE_PADDING = 0.55
_LEAST_PADDING, _MOST_PADDING = 0.2, 0.85  # above and below a cell's text, in its size


class Table(Block):
    header: tuple[Words, ...] = Field(default=(), max_length=12)
    rows: tuple[Annotated[tuple[Words, ...], Field(min_length=1, max_length=12)], ...] = Field(
        min_length=1, max_length=40
    )


def draw(spec: Table, scene: Scene, box: Rect, size: float) -> Rect:
    rows = [spec.header, *spec.rows] if spec.header else list(spec.rows)
    if any(len(row) != len(rows[0]) for row in rows):
        raise LayoutError(f"every row must have {len(rows[0])} cells, as the first has")
    padding = _SIDE_PADDING * size

    def cell(row: int, column: int, width: float | None = None) -> Text:
        is_bold = bool(spec.header) and (row == 0 or (column == 0 and len(rows[0]) > 1))
        return scene.text(rows[row][column], size, bold=is_bold, width=width)

    columns = [[cell(row, column) for row in range(len(rows))] for column in range(len(rows[0]))]
    widths = _column_widths(columns, box.width - 2 * padding * len(columns), bool(spec.header))
    cells = [[cell(row, column, width) for column, width in enumerate(widths)] for row in range(len(rows))]
    heights = [max(size, *(text.height for text in row)) for row in cells]
    spare = min((box.height - sum(heights)) / len(rows), 2 * _MOST_PADDING * size)
    if spare < 2 * _LEAST_PADDING * size:
        raise NoRoomError

    used = Rect.at(box.centre, box.width, sum(heights) + spare * len(rows))
    is_numeric = [all(_NUMBER.fullmatch(row[column]) for row in spec.rows) for column in range(len(widths))]
    is_mirrored = is_right_to_left(" ".join(rows[0]))
    top = used.top
    for number, (row, height) in enumerate(zip(cells, heights, strict=True)):
        band = Rect(used.left, top, used.right, top + height + spare)
        if spec.header:
            colour = _draw_band(scene, band, number)
        else:  # a list, such as a menu
            colour = scene.theme.ink
            scene.line([band.point(0, 0), band.point(1, 0)], scene.theme.rule, size / 22)
        left = band.left + padding
        for column, (text, width) in enumerate(zip(row, widths, strict=True)):
            cell_box = Rect(left, band.top, left + width, band.bottom)
            if is_mirrored:
                cell_box = Rect.at((band.right - (left - band.left), band.top), width, band.height, (1, 0))
            if is_mirrored or (column > 0 and is_numeric[column]):
                scene.put(text, cell_box.point(1, 0.5), (1, 0.5), colour, "right")
            else:
                scene.put(text, cell_box.point(0, 0.5), (0, 0.5), colour, "start")
            left += width + 2 * padding
        top = band.bottom
    if spec.header:
        scene.line([used.point(0, 1), used.point(1, 1)], scene.theme.accent, size / 14)
    return used


def _draw_band(scene: Scene, band: Rect, number: int) -> str:
    """Draw a row's background, and return the colour for its text. Row 0 is the header."""
    theme = scene.theme
    if number == 0:
        scene.rectangle(band, fill=theme.accent)
        return ink_on(theme.accent)
    if number % 2 == 0:
        scene.rectangle(band, fill=theme.tint)
    return theme.ink


def _column_widths(columns: list[list[Text]], room: float, has_header: bool) -> list[float]:
    """The header is wrapped first, and the other cells only if that is not enough."""
    least = [max(text.longest_word for text in column) + 0.1 for column in columns]
    widest = [max(text.width for text in column) + 0.1 for column in columns]
    body = [max(text.width for text in column[has_header:]) + 0.1 for column in columns]
    body = [max(pair) for pair in zip(body, least, strict=True)]
    if sum(least) > room:
        raise NoRoomError
    if sum(widest) <= room:
        return [width + (room - sum(widest)) / len(columns) for width in widest]
    low, high = (body, widest) if sum(body) <= room else (least, body)
    share = (room - sum(low)) / (sum(high) - sum(low))
    return [narrow + share * (wide - narrow) for narrow, wide in zip(low, high, strict=True)]


TABLE = BlockType(
    name="table",
    spec=Table,
    draw=draw,
    purpose="also a menu or a price list",
    instructions=(
        "a header, and rows with as many cells. Put units in the header. Without a header it is a plain list, such "
        "as a menu with its prices on the right."
    ),
    text_size=42,
)
