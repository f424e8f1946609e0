"""Geometry, in a box of its own or as marks on the user's page."""

import itertools
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from ..errors import LayoutError, NoRoomError
from ..fields import Name, Numbers, Spec, Words
from ..geometry import Point, Rect, direction, midpoint, step
from ..numbers import read_number, read_numbers
from ..scene import Scene
from .base import Block, BlockType

_POINT_COUNTS = {"point": (1, 1), "text": (1, 1), "circle": (1, 1), "angle": (3, 3), "line": (2, 60), "arrow": (2, 60)}
_MARKING_COLOUR = "#c8202f"
_MARKING_SIZE = 26
_COMFORTABLE_SIZE = 19


class FigurePart(Spec):
    type: Literal["point", "line", "arrow", "polygon", "circle", "angle", "text"]
    points: tuple[Numbers, ...] = Field(min_length=1, max_length=60)
    radius: Numbers = ""
    label: Words = ""
    colour: Name = ""
    dashed: bool = False


class Figure(Block):
    on_page: bool = False
    """It marks the user's page, and its points are thousandths of that page."""
    shapes: tuple[FigurePart, ...] = Field(min_length=1, max_length=60)


@dataclass(frozen=True)
class _Part:
    """A shape in the scene's units."""

    spec: FigurePart
    points: list[Point]
    radius: float


@dataclass(frozen=True)
class _LabelSpot:
    point: Point
    angle: float
    gap: float


def draw(spec: Figure, scene: Scene, box: Rect, size: float) -> Rect:
    if spec.on_page:
        size = min(size, _MARKING_SIZE)
        parts = _on_page(spec, scene)
    else:
        widest = max(scene.text(shape.label, size).width for shape in spec.shapes)
        parts = _fitted(spec, box.inset(min(max(widest + 0.6 * size, 1.9 * size), box.width / 7), 1.9 * size))
    x, y = np.mean([point for part in parts for point in part.points], axis=0)
    colours = [scene.colour(part.spec.colour, _usual_colour(spec, part, scene)) for part in parts]
    spots = [_draw_part(scene, part, colour, size, (x, y)) for part, colour in zip(parts, colours, strict=True)]
    # The labels come last, so that they can keep clear of every line.
    for part, colour, spot in zip(parts, colours, spots, strict=True):
        text = scene.text(part.spec.label, size, width=box.width / 2)
        centred = Rect.at(spot.point, text.width, text.height)
        if not spot.gap and scene.is_free(centred):
            scene.put(text, spot.point, colour=colour)
        elif part.spec.label:
            scene.put_near(text, spot.point, spot.angle, spot.gap, colour)
    if spec.on_page:
        return box
    if size > _COMFORTABLE_SIZE and any(scene.covered(label.rect) for label in scene.labels):
        raise NoRoomError  # smaller labels are better than labels across lines
    drawn = _extent(parts).inset(-1.9 * size)
    rects = [drawn, *(label.rect for label in scene.labels)]
    return Rect(drawn.left, min(rect.top for rect in rects), drawn.right, max(rect.bottom for rect in rects))


def _usual_colour(spec: Figure, part: _Part, scene: Scene) -> str:
    if spec.on_page:
        return _MARKING_COLOUR
    return scene.theme.series(3) if part.spec.type == "angle" else scene.theme.ink


def _read(spec: FigurePart) -> _Part:
    least, most = _POINT_COUNTS.get(spec.type, (3, 60))
    if not least <= len(spec.points) <= most:
        raise LayoutError(f"a {spec.type} takes {least if least == most else f'{least} or more'} points")
    radius = read_number(spec.radius or "0") if spec.type == "circle" else 0
    if spec.type == "circle" and radius <= 0:
        raise LayoutError("a circle needs a radius")
    return _Part(spec, [(x, y) for x, y in (read_numbers(point, 2) for point in spec.points)], radius)


def _extent(parts: list[_Part]) -> Rect:
    corners = [
        (x + sign * part.radius, y + sign * part.radius) for part in parts for x, y in part.points for sign in (-1, 1)
    ]
    return Rect.around(corners)


def _fitted(spec: Figure, room: Rect) -> list[_Part]:
    """With y upward, and one scale for both directions, so that angles and circles are true."""
    if min(room.width, room.height) <= 0:
        raise NoRoomError
    parts = [_read(shape) for shape in spec.shapes]
    extent = _extent(parts)
    least = max(extent.width, extent.height, 1e-9) * 1e-6
    scale = min(room.width / max(extent.width, least), room.height / max(extent.height, least))

    def moved(x: float, y: float) -> Point:
        return room.centre[0] + (x - extent.centre[0]) * scale, room.centre[1] - (y - extent.centre[1]) * scale

    return [_Part(part.spec, [moved(*point) for point in part.points], part.radius * scale) for part in parts]


def _on_page(spec: Figure, scene: Scene) -> list[_Part]:
    """Each corner of an angle is moved to where the page's lines really meet, in every shape that shares it."""
    page = scene.page
    if page is None:
        raise LayoutError("on_page needs a page; give the id of the user's picture as page")
    parts = []
    for part in map(_read, spec.shapes):
        if not all(0 <= value <= 1000 for point in part.points for value in point):
            raise LayoutError("on the page, points run from 0 to 1000")
        points = [page.rect.point(x / 1000, y / 1000) for x, y in part.points]
        parts.append(_Part(part.spec, points, part.radius * page.rect.width / 1000))
    corners = {}
    for part in parts:
        if part.spec.type == "angle":
            first, vertex, last = part.points
            corners[vertex] = page.corner_near(vertex, (first, last))
    return [_Part(part.spec, [corners.get(point, point) for point in part.points], part.radius) for part in parts]


def _draw_part(scene: Scene, part: _Part, colour: str, size: float, middle: Point) -> _LabelSpot:
    """Draw the shape, and return where its label belongs. `middle` is that of the whole figure."""
    kind, points = part.spec.type, part.points
    if kind == "text":
        return _LabelSpot(points[0], 0, 0)
    if kind == "point":
        scene.circle(points[0], 0.17 * size, fill=colour)
        return _LabelSpot(points[0], direction(middle, points[0]), 0.3 * size)
    if kind == "angle":
        return _draw_angle(scene, points, colour, size)

    outline = points
    if kind == "circle":
        outline = [step(points[0], angle, part.radius) for angle in np.linspace(0, math.tau, 181)]
    elif kind == "polygon":
        outline = [*points, points[0]]
        scene.polygon(points, fill=colour if part.spec.colour else scene.theme.accent, opacity=0.08)
    scene.line(outline, colour, size / 10, dashed=part.spec.dashed)
    scene.avoid(outline)
    if kind == "circle":
        return _LabelSpot(step(points[0], -math.pi / 4, part.radius), -math.pi / 4, 0.2 * size)
    if kind == "polygon":
        x, y = np.mean(points, axis=0)
        return _LabelSpot((x, y), 0, 0)
    if kind == "arrow":
        scene.arrowhead(points[-2], step(points[-1], direction(*points[-2:]), size / 8), 0.7 * size, colour)
    start, end = max(itertools.pairwise(points), key=lambda ends: math.dist(*ends))
    centre = midpoint(start, end)
    across = direction(start, end) + math.pi / 2
    if math.cos(across - direction(middle, centre)) < 0:
        across += math.pi
    return _LabelSpot(centre, across, 0.25 * size)


def _draw_angle(scene: Scene, points: list[Point], colour: str, size: float) -> _LabelSpot:
    """The smaller angle at the middle point: an arc, or a square if it is a right angle."""
    first, vertex, last = points
    start = direction(vertex, first)
    sweep = (direction(vertex, last) - start + math.pi) % math.tau - math.pi
    radius = min(
        1.5 * size if abs(sweep) > 1 else 2.2 * size, 0.45 * math.dist(vertex, first), 0.45 * math.dist(vertex, last)
    )
    if abs(math.cos(sweep)) < 0.005:
        side = 0.6 * radius
        mark = [
            step(vertex, start, side),
            step(vertex, start + sweep / 2, side * math.sqrt(2)),
            step(vertex, start + sweep, side),
        ]
    else:
        if abs(sweep) > 1.6:
            radius *= 0.7
        mark = [step(vertex, angle, radius) for angle in np.linspace(start, start + sweep, 40)]
    scene.polygon([vertex, *mark], fill=colour, opacity=0.16)
    scene.line(mark, colour, size / 11)
    scene.avoid(mark)
    return _LabelSpot(mark[len(mark) // 2], start + sweep / 2, 0.25 * size)


FIGURE = BlockType(
    name="figure",
    spec=Figure,
    draw=draw,
    purpose="geometry, a plan to scale",
    instructions=(
        'geometry to scale, with y upward. A point is "x, y". A line or an arrow runs through its points, an angle '
        "is marked at the second of its three points, and a circle has its centre and a radius. A label is placed "
        "beside its shape, so label a side by giving it as a line."
    ),
    page_instructions=(
        "To mark the figure that is on the canvas, set on_page: points are then thousandths of that picture from "
        "its top left. Read them off as exactly as you can, and add only new marks."
    ),
    text_size=38,
    is_centred=True,
)
