"""Arrows and pointer lines that lie on the picture."""

import numpy as np

from .colours import ink_on
from .errors import LayoutError
from .geometry import Point, direction, step
from .numbers import read_numbers
from .plan import Arrow
from .scene import Scene

_ARROW_WIDTH, _LINE_WIDTH = 8, 3


def draw_arrow(scene: Scene, arrow: Arrow) -> None:
    """An arrow curves smoothly past its points. A contrasting edge keeps either visible on any painting."""
    points = [_point(scene, text) for text in arrow.points]
    colour = scene.colour(arrow.colour, scene.theme.ink)
    width = _ARROW_WIDTH if arrow.has_head else _LINE_WIDTH
    head: list[Point] = []
    if arrow.has_head:
        back = direction(points[-1], points[-2])
        head = [points[-1], step(points[-1], back + 0.45, 4 * width), step(points[-1], back - 0.45, 4 * width)]
        points = _smoothed([*points[:-1], step(points[-1], back, 3 * width)])
    layers = [(ink_on(colour), 3.0)] if scene.painted or scene.page else []
    for paint, edge in (*layers, (colour, 0.0)):
        scene.line(points, paint, width + edge)
        if head:
            scene.polygon(head, fill=paint, stroke=paint, width=1 + edge)


def _point(scene: Scene, text: str) -> Point:
    x, y = read_numbers(text, 2)
    if not (0 <= x <= 1000 and 0 <= y <= 1000):
        raise LayoutError(f'the point "{text}" must be x, y, each from 0 to 1000')
    return scene.canvas.point(x / 1000, y / 1000)


def _smoothed(points: list[Point]) -> list[Point]:
    """Each corner is cut off, again and again. The ends stay."""
    line = np.array(points)
    for _ in range(4):
        cuts = np.stack([0.75 * line[:-1] + 0.25 * line[1:], 0.25 * line[:-1] + 0.75 * line[1:]], axis=1)
        line = np.vstack([line[0], cuts.reshape(-1, 2)[1:-1], line[-1]])
    return [(x, y) for x, y in line.tolist()]
