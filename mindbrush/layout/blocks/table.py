"""A table, with columns as wide as their content needs."""

import re
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from ..colours import contrasting_colour
from ..errors import LayoutError, NoRoomError
from ..fields import Words
from ..geometry import LEFT, RIGHT, Rect
from ..scene import Scene
from ..typesetter import Text, is_right_to_left
from .base import Block, BlockType

# A cell of a numeric column: a number with a symbol or a short unit, such as "≈ 1,200 km", or a dash, or nothing.
_NUMERIC_CELL = re.compile(r"[-−+≈~<>$€£¥ ]{0,3}\d[\d\s.,'’]*[^\d]{0,8}|[-–—]?")
# The padding on each side of a cell's text is measured in text sizes.
_SIDE_PADDING = 0.55
_LEAST_VERTICAL_PADDING = 0.2
_MOST_VERTICAL_PADDING = 0.85
_SLACK = 0.1  # A column is this much wider than its text, so that rounding never wraps a line.


class Table(Block):
    header: tuple[Words, ...] = Field(default=(), max_length=12)
    rows: tuple[Annotated[tuple[Words, ...], Field(min_length=1, max_length=12)], ...] = Field(
        min_length=1, max_length=40
    )


@dataclass(frozen=True)
class _Column:
    left: float
    width: float
    is_right_aligned: bool


def draw(spec: Table, scene: Scene, box: Rect, text_size: float) -> Rect:
    rows = [spec.header, *spec.rows] if spec.header else list(spec.rows)
    column_count = len(rows[0])
    if any(len(row) != column_count for row in rows):
        raise LayoutError(f"every row must have {column_count} cells, as the first has")

    def measure(row_index: int, column_index: int, width: float | None = None) -> Text:
        is_bold = _is_heading(spec, row_index, column_index)
        return scene.text(rows[row_index][column_index], text_size, bold=is_bold, width=width)

    unwrapped_columns = []
    for column_index in range(column_count):
        unwrapped_columns.append([measure(row_index, column_index) for row_index in range(len(rows))])
    side_padding = _SIDE_PADDING * text_size
    room_for_text = box.width - 2 * side_padding * column_count
    widths = _column_widths(unwrapped_columns, room_for_text, has_header=bool(spec.header))

    wrapped_rows = []
    for row_index in range(len(rows)):
        wrapped_rows.append([measure(row_index, column_index, width) for column_index, width in enumerate(widths)])
    heights = [_text_height(texts, text_size) for texts in wrapped_rows]
    row_padding = min((box.height - sum(heights)) / len(rows), 2 * _MOST_VERTICAL_PADDING * text_size)
    if row_padding < 2 * _LEAST_VERTICAL_PADDING * text_size:
        raise NoRoomError

    used = Rect.at(box.centre, box.width, sum(heights) + row_padding * len(rows))
    columns = _place_columns(spec, used, widths, side_padding)
    top = used.top
    for row_index, (texts, height) in enumerate(zip(wrapped_rows, heights, strict=True)):
        band = Rect(used.left, top, used.right, top + height + row_padding)
        ink = _draw_background(spec, scene, band, text_size, row_index)
        _write_row(scene, texts, columns, band.y_at(0.5), ink)
        top = band.bottom
    if spec.header:
        scene.line(
            [(used.left, used.bottom), (used.right, used.bottom)], colour=scene.theme.accent, width=text_size / 14
        )
    return used


def _is_heading(spec: Table, row_index: int, column_index: int) -> bool:
    """Return whether this cell is bold. The header is bold, and so is the first of several columns below it."""
    if not spec.header:
        return False
    return row_index == 0 or (column_index == 0 and len(spec.header) > 1)


def _text_height(texts: list[Text], text_size: float) -> float:
    """Return the height of a row's text. An empty row is still as high as a line."""
    return max(text_size, *(text.height for text in texts))


def _column_widths(columns: list[list[Text]], room: float, *, has_header: bool) -> list[float]:
    """Return widths that fill the room. The header is wrapped first, and the other cells only if that is not enough."""
    all_wrapped = []
    header_wrapped = []
    none_wrapped = []
    for column in columns:
        body = column[1:] if has_header else column
        longest_word = max(text.longest_word for text in column)
        widest_in_body = max(text.width for text in body)
        all_wrapped.append(longest_word + _SLACK)
        header_wrapped.append(max(widest_in_body, longest_word) + _SLACK)
        none_wrapped.append(max(text.width for text in column) + _SLACK)

    if sum(all_wrapped) > room:
        raise NoRoomError
    if sum(none_wrapped) <= room:
        extra = (room - sum(none_wrapped)) / len(columns)
        return [width + extra for width in none_wrapped]
    if sum(header_wrapped) <= room:
        return _widths_between(header_wrapped, none_wrapped, room)
    return _widths_between(all_wrapped, header_wrapped, room)


def _widths_between(narrow: list[float], wide: list[float], room: float) -> list[float]:
    """Widen every column by the same share of what it lacks, until the room is filled."""
    share = (room - sum(narrow)) / (sum(wide) - sum(narrow))
    return [least + share * (most - least) for least, most in zip(narrow, wide, strict=True)]


def _place_columns(spec: Table, table: Rect, widths: list[float], padding: float) -> list[_Column]:
    """Return where each column lies.

    Numbers are aligned to the right. In a script such as Arabic, the columns run from the right.
    """
    first_row = spec.header or spec.rows[0]
    is_mirrored = is_right_to_left(" ".join(first_row))
    columns = []
    left = table.left + padding
    for column_index, width in enumerate(widths):
        if is_mirrored:
            right = table.right - (left - table.left)
            columns.append(_Column(right - width, width, is_right_aligned=True))
        else:
            is_numeric = all(_NUMERIC_CELL.fullmatch(row[column_index]) for row in spec.rows)
            columns.append(_Column(left, width, is_right_aligned=column_index > 0 and is_numeric))
        left += width + 2 * padding
    return columns


def _draw_background(spec: Table, scene: Scene, band: Rect, text_size: float, row_index: int) -> str:
    """Draw a row's background, and return the colour for its text."""
    theme = scene.theme
    if not spec.header:  # It is a plain list, such as a menu.
        scene.line([(band.left, band.top), (band.right, band.top)], colour=theme.rule, width=text_size / 22)
        return theme.ink
    if row_index == 0:
        scene.rectangle(band, fill=theme.accent)
        return contrasting_colour(theme.accent)
    if row_index % 2 == 0:
        scene.rectangle(band, fill=theme.tint)
    return theme.ink


def _write_row(scene: Scene, texts: list[Text], columns: list[_Column], y: float, ink: str) -> None:
    for text, column in zip(texts, columns, strict=True):
        if column.is_right_aligned:
            scene.put(text, (column.left + column.width, y), RIGHT, colour=ink, align="right")
        else:
            scene.put(text, (column.left, y), LEFT, colour=ink, align="start")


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
