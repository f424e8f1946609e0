"""Arrows and pointer lines that lie on the picture."""

import numpy as np

from .colours import contrasting_colour
from .errors import LayoutError
from .geometry import Point, Rect, direction, step, triangle
from .numbers import BOX_SCALE, read_numbers
from .plan import Arrow
from .scene import Scene

_ARROW_WIDTH = 8
_LINE_WIDTH = 3
_EDGE_WIDTH = 3.0  # The contrasting edge adds this much to the width.
_HEAD_LENGTH = 4 * _ARROW_WIDTH
_HEAD_HALF_ANGLE = 0.45  # radians
_SHAFT_SETBACK = 3 * _ARROW_WIDTH  # The shaft ends inside the head, so that the tip stays sharp.
_SMOOTHING_ROUNDS = 4


def draw_arrow(scene: Scene, arrow: Arrow) -> None:
    """Draw an arrow that curves smoothly past its points, or a plain line through them."""
    shaft = [_read_point(text, scene.canvas) for text in arrow.points]
    colour = scene.colour(arrow.colour, scene.theme.ink)
    width = _ARROW_WIDTH if arrow.has_head else _LINE_WIDTH
    head: list[Point] = []
    if arrow.has_head:
        *before_tip, tip = shaft
        back = direction(tip, before_tip[-1])
        head = triangle(tip, back, _HEAD_LENGTH, _HEAD_HALF_ANGLE)
        shaft = _smooth([*before_tip, step(tip, back, _SHAFT_SETBACK)])

    def draw_layer(paint: str, extra_width: float) -> None:
        scene.line(shaft, paint, width + extra_width)
        if head:
            scene.polygon(head, fill=paint, stroke=paint, width=1 + extra_width)

    if scene.painted or scene.page:  # A contrasting edge keeps it visible on any picture.
        draw_layer(contrasting_colour(colour), _EDGE_WIDTH)
    draw_layer(colour, 0)


def _read_point(text: str, canvas: Rect) -> Point:
    x, y = read_numbers(text, 2)
    if not (0 <= x <= BOX_SCALE and 0 <= y <= BOX_SCALE):
        raise LayoutError(f'the point "{text}" must be x, y, each from 0 to {BOX_SCALE}')
    return canvas.point(x / BOX_SCALE, y / BOX_SCALE)


def _smooth(points: list[Point]) -> list[Point]:
    """Round a line by cutting off its corners again and again (Chaikin's algorithm). The ends stay."""
    line = np.array(points)
    for _ in range(_SMOOTHING_ROUNDS):
        starts = line[:-1]
        ends = line[1:]
        near_starts = 0.75 * starts + 0.25 * ends
        near_ends = 0.25 * starts + 0.75 * ends
        cuts_in_order = np.stack([near_starts, near_ends], axis=1).reshape(-1, 2)
        line = np.vstack([line[0], cuts_in_order[1:-1], line[-1]])
    return [(x, y) for x, y in line.tolist()]
