"""A board of equal cells: a game, a puzzle, a seating plan."""

import itertools
import math
from typing import Annotated, Literal

from pydantic import Field

from ..colours import DARK, contrasting_colour, mix
from ..errors import LayoutError, NoRoomError
from ..fields import Name, Spec, Words
from ..geometry import RIGHT, TOP, Point, Rect
from ..scene import Scene
from .base import Block, BlockType

_LIGHT_SQUARE = "#f2e4c9"
_DARK_SQUARE = "#c39f72"
_HIGHLIGHT = "#f7d560"
_LONGEST_SYMBOL = 3  # A cell with more characters than this holds a word.
_MEASURING_SIZE = 100


class Highlight(Spec):
    row: int
    column: int
    colour: Name = ""


class Board(Block):
    style: Literal["plain", "chequered", "sudoku"] = "plain"
    cells: tuple[Annotated[tuple[Words, ...], Field(min_length=1, max_length=20)], ...] = Field(
        min_length=1, max_length=20
    )
    row_labels: tuple[Words, ...] = Field(default=(), max_length=20)
    column_labels: tuple[Words, ...] = Field(default=(), max_length=20)
    highlights: tuple[Highlight, ...] = Field(default=(), max_length=200)


def draw(spec: Board, scene: Scene, box: Rect, text_size: float) -> Rect:
    _check(spec)
    rows, columns = _dimensions(spec)
    row_labels = [scene.text(label, text_size, width=box.width / 4) for label in spec.row_labels]
    label_padding = 0.6 * text_size
    left_margin = max(text.width for text in row_labels) + label_padding if row_labels else 0
    bottom_margin = 1.7 * text_size if spec.column_labels else 0
    room_for_border = 0.1 * text_size
    room = box.trim(left=left_margin, bottom=bottom_margin).inset(room_for_border)

    # Symbols get square cells, and words get all the room there is.
    has_words = any(len(content) > _LONGEST_SYMBOL for content in _contents(spec))
    frame = room if has_words else room.fit(columns, rows)
    cell_side = min(frame.width / columns, frame.height / rows)
    least_side = 1.3 * text_size
    if cell_side < least_side:
        raise NoRoomError

    content_size = text_size if has_words else _symbol_size(spec, scene, cell_side)
    _draw_cells(spec, scene, frame, content_size)
    border_width = text_size / 7
    if spec.style == "chequered":
        scene.rectangle(frame, stroke=DARK, width=border_width)
    else:
        _draw_inner_lines(spec, scene, frame)
        scene.rectangle(frame, stroke=scene.theme.ink, width=border_width)

    row_label_gap = 0.5 * text_size
    column_label_gap = 0.4 * text_size
    for row, text in enumerate(row_labels):
        y = frame.y_at((row + 0.5) / rows)
        scene.put(text, (frame.left - row_label_gap, y), RIGHT, colour=scene.theme.muted)
    for column, label in enumerate(spec.column_labels):
        x = frame.x_at((column + 0.5) / columns)
        scene.put(scene.text(label, text_size), (x, frame.bottom + column_label_gap), TOP, colour=scene.theme.muted)
    return Rect(frame.left - left_margin, frame.top, frame.right, frame.bottom + bottom_margin)


def _dimensions(spec: Board) -> tuple[int, int]:
    """Return the numbers of rows and of columns."""
    return len(spec.cells), len(spec.cells[0])


def _contents(spec: Board) -> set[str]:
    return set(itertools.chain.from_iterable(spec.cells))


def _check(spec: Board) -> None:
    rows, columns = _dimensions(spec)
    if any(len(row) != columns for row in spec.cells):
        raise LayoutError(f"every row must have {columns} cells; an empty cell is an empty text")
    if len(spec.row_labels) not in (0, rows) or len(spec.column_labels) not in (0, columns):
        raise LayoutError("give a label for every row or column, or none")
    for highlight in spec.highlights:
        if not (1 <= highlight.row <= rows and 1 <= highlight.column <= columns):
            raise LayoutError("a highlight lies outside the board; rows and columns count from 1")


def _symbol_size(spec: Board, scene: Scene, cell_side: float) -> float:
    """Return the size of text at which the largest symbol nearly fills its cell."""
    largest: float = _MEASURING_SIZE
    for content in _contents(spec):
        text = scene.text(content, _MEASURING_SIZE)
        largest = max(largest, text.width, text.height)
    filled_share = 0.95 if spec.style == "chequered" else 0.76
    padding = 6
    return _MEASURING_SIZE * filled_share * cell_side / (largest + padding)


def _draw_cells(spec: Board, scene: Scene, frame: Rect, text_size: float) -> None:
    rows, columns = _dimensions(spec)
    highlights = {(item.row - 1, item.column - 1): scene.colour(item.colour, _HIGHLIGHT) for item in spec.highlights}
    for row, contents in enumerate(spec.cells):
        for column, content in enumerate(contents):
            cell = frame.cell(column, row, columns=columns, rows=rows)
            fill = highlights.get((row, column), _default_fill(spec, scene, row, column))
            scene.rectangle(cell, fill=fill, stroke=fill, width=0.5)
            text = scene.text(content, text_size, width=0.92 * cell.width)
            with scene.keeping_to(cell):
                scene.put(text, cell.centre, colour=contrasting_colour(fill))


def _default_fill(spec: Board, scene: Scene, row: int, column: int) -> str:
    """Return the colour of a cell without a highlight. A chequered board has a dark square at the bottom left."""
    if spec.style != "chequered":
        return scene.theme.paper
    rows_below = len(spec.cells) - 1 - row
    return _DARK_SQUARE if (rows_below + column) % 2 == 0 else _LIGHT_SQUARE


def _draw_inner_lines(spec: Board, scene: Scene, frame: Rect) -> None:
    rows, columns = _dimensions(spec)
    box_rows, box_columns = _sudoku_box(rows)
    within_boxes: list[list[Point]] = []
    between_boxes: list[list[Point]] = []
    for row in range(1, rows):
        y = frame.y_at(row / rows)
        lines = between_boxes if row % box_rows == 0 else within_boxes
        lines.append([(frame.left, y), (frame.right, y)])
    for column in range(1, columns):
        x = frame.x_at(column / columns)
        lines = between_boxes if column % box_columns == 0 else within_boxes
        lines.append([(x, frame.top), (x, frame.bottom)])

    grey = mix(scene.theme.ink, scene.theme.paper, share=0.5)
    for line in within_boxes:
        scene.line(line, colour=grey, width=1.5)
    for line in between_boxes:
        if spec.style == "sudoku":
            scene.line(line, colour=scene.theme.ink, width=4)
        else:
            scene.line(line, colour=grey, width=1.5)


def _sudoku_box(side: int) -> tuple[int, int]:
    """Return the rows and columns of a box, which is as near to square as the side allows: 2 by 2, 2 by 3, 3 by 3."""
    rows = max(count for count in range(1, math.isqrt(side) + 1) if side % count == 0)
    return rows, side // rows


BOARD = BlockType(
    name="board",
    spec=Board,
    draw=draw,
    purpose="chess, sudoku, any grid of cells",
    instructions=(
        "cells as rows of equal length, from the top; an empty cell is an empty text. Chess pieces are the "
        "characters ♔♕♖♗♘♙ and ♚♛♜♝♞♟. highlights colour cells, counted from 1 at the top left."
    ),
    text_size=30,
    is_centred=True,
)
