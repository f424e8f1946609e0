"""The blocks, one file each. A new one needs a spec in block_specs.py, a line here, and a text in prompts/blocks/.

A block's `draw` gets a box and a size of text, and returns the part of the box that it used. It raises NoRoomError
if its labels do not fit, and is then tried with smaller text.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ..block_specs import Block, BlockKind
from ..errors import NoRoomError
from ..geometry import Rect
from ..scene import SMALLEST_TEXT, Scene, shrinking
from . import board, calendar, chart, clock, figure, graph, maps, objects, panels, plot, table, timeline, working


class _Drawing(NamedTuple):
    draw: Callable[[Any, Scene, Rect, float], Rect]
    text_size: float
    """The size of text that looks best when the block fills the canvas."""


_DRAWINGS: dict[BlockKind, _Drawing] = {
    "table": _Drawing(table.draw, 42),
    "timeline": _Drawing(timeline.draw, 34),
    "graph": _Drawing(graph.draw, 38),
    "chart": _Drawing(chart.draw, 29),
    "map": _Drawing(maps.draw, 28),
    "board": _Drawing(board.draw, 30),
    "panels": _Drawing(panels.draw, 28),
    "calendar": _Drawing(calendar.draw, 24),
    "figure": _Drawing(figure.draw, 38),
    "plot": _Drawing(plot.draw, 28),
    "clock": _Drawing(clock.draw, 30),
    "objects": _Drawing(objects.draw, 30),
    "working": _Drawing(working.draw, 54),
}
_CENTRED = ("graph", "board", "figure", "clock", "objects")
"""The blocks that have no left edge for a title to start at."""


def draw_block(spec: Block, scene: Scene, box: Rect, smallest: float = SMALLEST_TEXT) -> Scene:
    """The block in a scene of its own, with the largest text that fits."""
    drawing = _DRAWINGS[spec.kind]
    scale = min(math.sqrt(box.area) / 900, 1) ** 0.6
    for size in shrinking(drawing.text_size * scale, smallest):
        part = scene.within(box)
        try:
            _draw_with_title(spec, part, size, heading_size=min(max(1.25 * size, 44 * scale), 2.4 * size))
        except NoRoomError:
            continue
        return part
    raise NoRoomError


def _draw_with_title(spec: Block, scene: Scene, size: float, heading_size: float) -> None:
    box = scene.bounds
    title = scene.text(spec.title, heading_size, bold=True, width=box.width)
    note = scene.text(spec.note, min(size, max(0.42 * heading_size, SMALLEST_TEXT)), width=box.width)
    above = title.height + 0.5 * heading_size if spec.title else 0
    below = note.height + 0.4 * heading_size if spec.note else 0
    body = box.trim(top=above, bottom=below)
    if body.height < max(box.height / 3, size):
        raise NoRoomError
    with scene.keeping_to(body):
        used = _DRAWINGS[spec.kind].draw(spec, scene, body, size)

    if spec.kind in _CENTRED:
        scene.put(title, (box.centre[0], used.top - above), (0.5, 0))
        scene.put(note, (box.centre[0], used.bottom + below), (0.5, 1), scene.theme.muted)
    else:
        left = min(used.left, box.right - max(title.width, note.width))
        scene.put(title, (left, used.top - above), (0, 0), align="start")
        scene.put(note, (left, used.bottom + below), (0, 1), scene.theme.muted, "start")
