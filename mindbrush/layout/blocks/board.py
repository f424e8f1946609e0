"""A board of equal cells: a game, a puzzle, a seating plan."""

from typing import Annotated, Literal

from pydantic import Field

from ..colours import DARK, ink_on, mix
from ..errors import LayoutError, NoRoomError
from ..fields import Name, Spec, Words
from ..geometry import Rect
from ..scene import Scene
from .base import Block, BlockType

_LIGHT_SQUARE, _DARK_SQUARE = "#f2e4c9", "#c39f72"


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


def draw(spec: Board, scene: Scene, box: Rect, size: float) -> Rect:
    rows, columns = _check(spec)
    theme = scene.theme
    row_labels = [scene.text(label, size, width=box.width / 4) for label in spec.row_labels]
    beside = max(text.width for text in row_labels) + 0.6 * size if row_labels else 0
    room = box.trim(left=beside, bottom=1.7 * size if spec.column_labels else 0).inset(0.1 * size)
    # Symbols stand in squares, and words get all the room there is.
    has_words = any(len(cell) > 3 for row in spec.cells for cell in row)
    frame = room if has_words else room.fit(columns, rows)
    side = min(frame.width / columns, frame.height / rows)
    if side < 1.3 * size:
        raise NoRoomError
    cell_size = size if has_words else _symbol_size(spec, scene, side)

    highlights = {(item.row - 1, item.column - 1): scene.colour(item.colour, "#f7d560") for item in spec.highlights}
    for row, contents in enumerate(spec.cells):
        for column, content in enumerate(contents):
            cell = frame.part(column / columns, row / rows, (column + 1) / columns, (row + 1) / rows)
            fill = theme.paper
            if spec.style == "chequered":
                fill = _DARK_SQUARE if (rows - row + column) % 2 else _LIGHT_SQUARE  # dark at the bottom left
            fill = highlights.get((row, column), fill)
            scene.rectangle(cell, fill=fill, stroke=fill, width=0.5)
            text = scene.text(content, cell_size, width=0.92 * cell.width)
            with scene.keeping_to(cell):
                scene.put(text, cell.centre, colour=ink_on(fill))

    if spec.style != "chequered":
        _draw_lines(scene, frame, rows, columns, spec.style == "sudoku")
    scene.rectangle(frame, stroke=DARK if spec.style == "chequered" else theme.ink, width=size / 7)
    for row, text in enumerate(row_labels):
        scene.put(text, (frame.left - 0.5 * size, frame.point(0, (row + 0.5) / rows)[1]), (1, 0.5), theme.muted)
    for column, label in enumerate(spec.column_labels):
        below = frame.point((column + 0.5) / columns, 0)[0], frame.bottom + 0.4 * size
        scene.put(scene.text(label, size), below, (0.5, 0), theme.muted)
    return frame.trim(left=-beside, bottom=-1.7 * size if spec.column_labels else 0)


def _check(spec: Board) -> tuple[int, int]:
    """The numbers of rows and columns, if all parts agree on them."""
    rows, columns = len(spec.cells), len(spec.cells[0])
    if any(len(row) != columns for row in spec.cells):
        raise LayoutError(f"every row must have {columns} cells; an empty cell is an empty text")
    if len(spec.row_labels) not in (0, rows) or len(spec.column_labels) not in (0, columns):
        raise LayoutError("give a label for every row or column, or none")
    if any(not (1 <= item.row <= rows and 1 <= item.column <= columns) for item in spec.highlights):
        raise LayoutError("a highlight lies outside the board; rows and columns count from 1")
    return rows, columns


def _symbol_size(spec: Board, scene: Scene, side: float) -> float:
    texts = [scene.text(content, 100) for content in {cell for row in spec.cells for cell in row}]
    largest = max(100, *(max(text.width, text.height) for text in texts))
    return 100 * (0.95 if spec.style == "chequered" else 0.76) * side / (largest + 6)


def _draw_lines(scene: Scene, frame: Rect, rows: int, columns: int, is_sudoku: bool) -> None:
    """A sudoku's boxes are as near to square as its side allows: 2 by 2, 2 by 3, 3 by 3."""
    box_rows = max(count for count in range(1, rows + 1) if rows % count == 0 and count**2 <= rows)
    lines = [(frame.part(0, row / rows, 1, row / rows), row % box_rows == 0) for row in range(1, rows)]
    for column in range(1, columns):
        lines.append((frame.part(column / columns, 0, column / columns, 1), column % (rows // box_rows) == 0))
    for line, ends_a_box in sorted(lines, key=lambda entry: entry[1]):
        ends = [line.point(0, 0), line.point(1, 1)]
        if is_sudoku and ends_a_box:
            scene.line(ends, scene.theme.ink, 4)
        else:
            scene.line(ends, mix(scene.theme.ink, scene.theme.paper, 0.5), 1.5)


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
