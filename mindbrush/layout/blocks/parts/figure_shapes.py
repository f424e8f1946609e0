"""The shapes of a geometric figure. Each function draws one, and returns where its label belongs."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from ...geometry import Point, direction, midpoint, step
from ...scene import Scene

_UP_AND_RIGHT = -math.pi / 4
_POINTS_ON_CIRCLE = 181
_POINTS_ON_ARC = 40
# These are in radians. The arc of a narrow angle is drawn further out, and that of a wide one further in.
_NARROW_ANGLE = 1
_WIDE_ANGLE = 1.6
_RIGHT_ANGLE_TOLERANCE = 0.005

_WIDE_ARC_SHARE = 0.7  # The arc of a wide angle has this share of the usual radius.


@dataclass(frozen=True)
class Pen:
    colour: str
    text_size: float
    """The size of the figure's text, to which lines and marks are scaled."""
    dashed: bool


@dataclass(frozen=True)
class LabelSpot:
    """A label belongs beside this point, in this direction. Without a gap it is centred on the point."""

    point: Point
    angle: float = 0
    gap: float = 0


def mean_point(points: list[Point]) -> Point:
    x, y = np.mean(points, axis=0)
    return x, y


def draw_point(scene: Scene, pen: Pen, point: Point, figure_centre: Point) -> LabelSpot:
    scene.circle(point, radius=0.17 * pen.text_size, fill=pen.colour)
    return LabelSpot(point, direction(figure_centre, point), gap=0.3 * pen.text_size)


def draw_circle(scene: Scene, pen: Pen, centre: Point, radius: float) -> LabelSpot:
    outline = [step(centre, angle, radius) for angle in np.linspace(0, math.tau, _POINTS_ON_CIRCLE)]
    _draw_outline(scene, pen, outline)
    return LabelSpot(step(centre, _UP_AND_RIGHT, radius), _UP_AND_RIGHT, gap=0.2 * pen.text_size)


def draw_polygon(scene: Scene, pen: Pen, corners: list[Point], fill: str) -> LabelSpot:
    scene.polygon(corners, fill=fill, opacity=0.08)
    _draw_outline(scene, pen, [*corners, corners[0]])
    return LabelSpot(mean_point(corners))


def draw_line(scene: Scene, pen: Pen, points: list[Point], figure_centre: Point, *, has_head: bool) -> LabelSpot:
    """Draw a line or an arrow. The label belongs beside the longest segment, on the outside of the figure."""
    _draw_outline(scene, pen, points)
    if has_head:
        before_last, last = points[-2:]
        overshoot = pen.text_size / 8
        tip = step(last, direction(before_last, last), overshoot)
        scene.arrowhead(before_last, tip, length=0.7 * pen.text_size, colour=pen.colour)

    start, end = max(itertools.pairwise(points), key=lambda segment: math.dist(*segment))
    middle = midpoint(start, end)
    sideways = direction(start, end) + math.pi / 2
    points_inward = math.cos(sideways - direction(figure_centre, middle)) < 0
    if points_inward:
        sideways += math.pi
    return LabelSpot(middle, sideways, gap=0.25 * pen.text_size)


def draw_angle(scene: Scene, pen: Pen, points: list[Point]) -> LabelSpot:
    """Mark the smaller angle at the second of three points: with an arc, or with a square if it is a right angle."""
    first, vertex, last = points
    start = direction(vertex, first)
    sweep = (direction(vertex, last) - start + math.pi) % math.tau - math.pi  # It lies between -pi and pi.
    bisector = start + sweep / 2
    end = start + sweep

    usual_radius = 1.5 * pen.text_size if abs(sweep) > _NARROW_ANGLE else 2.2 * pen.text_size
    shorter_arm = min(math.dist(vertex, first), math.dist(vertex, last))
    largest_radius = 0.45 * shorter_arm
    radius = min(usual_radius, largest_radius)
    if abs(math.cos(sweep)) < _RIGHT_ANGLE_TOLERANCE:
        side = 0.6 * radius
        mark = [step(vertex, start, side), step(vertex, bisector, side * math.sqrt(2)), step(vertex, end, side)]
    else:
        if abs(sweep) > _WIDE_ANGLE:
            radius *= _WIDE_ARC_SHARE
        mark = [step(vertex, angle, radius) for angle in np.linspace(start, end, _POINTS_ON_ARC)]

    scene.polygon([vertex, *mark], fill=pen.colour, opacity=0.16)
    scene.line(mark, colour=pen.colour, width=pen.text_size / 11)
    scene.keep_labels_off(mark)
    return LabelSpot(mark[len(mark) // 2], bisector, gap=0.25 * pen.text_size)


def _draw_outline(scene: Scene, pen: Pen, points: list[Point]) -> None:
    scene.line(points, colour=pen.colour, width=pen.text_size / 10, dashed=pen.dashed)
    scene.keep_labels_off(points)
