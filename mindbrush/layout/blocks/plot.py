"""Curves y of x, and marked points."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import Field

from ..errors import LayoutError, NoRoomError
from ..fields import Name, Numbers, Spec, Words
from ..geometry import BOTTOM_RIGHT, RIGHT, TOP, TOP_LEFT, Point, Rect
from ..numbers import read_numbers, written
from ..scene import Scene
from ..typesetter import Text
from .base import Block, BlockType
from .parts.axes import round_ticks
from .parts.curves import Samples, branches, fitting_range, sample_curve
from .parts.legend import draw_legend

_MOST_AXIS_PARTS = 12
_UP_AND_RIGHT = -math.pi / 4


class Curve(Spec):
    y: Numbers
    label: Words = ""
    colour: Name = ""


class PlotPoint(Spec):
    at: Numbers
    label: Words = ""


class Plot(Block):
    x_range: Numbers
    y_range: Numbers = ""
    x_label: Words = ""
    y_label: Words = ""
    curves: tuple[Curve, ...] = Field(default=(), max_length=6)
    marks: tuple[PlotPoint, ...] = Field(default=(), max_length=60)


class _Range(NamedTuple):
    low: float
    high: float

    def contains(self, value: float) -> bool:
        return self.low <= value <= self.high

    def nearest(self, value: float) -> float:
        return min(max(value, self.low), self.high)


@dataclass(frozen=True)
class _PlotAxes:
    """Where the plot's x and y lie on the canvas."""

    frame: Rect
    x_range: _Range
    y_range: _Range

    def x_of(self, x: float) -> float:
        low, high = self.x_range
        return self.frame.x_at((x - low) / (high - low))

    def y_of(self, y: float) -> float:
        low, high = self.y_range
        return self.frame.y_at((high - y) / (high - low))

    def point_of(self, x: float, y: float) -> Point:
        return self.x_of(x), self.y_of(y)

    def horizontal_line(self, y: float) -> list[Point]:
        return [self.point_of(x, y) for x in self.x_range]

    def vertical_line(self, x: float) -> list[Point]:
        return [self.point_of(x, y) for y in self.y_range]


def draw(spec: Plot, scene: Scene, box: Rect, size: float) -> Rect:
    if not spec.curves and not spec.marks:
        raise LayoutError("a plot needs a curve or a mark")
    x_range = _read_range(spec.x_range)
    curves = [sample_curve(curve.y, x_range.low, x_range.high) for curve in spec.curves]
    marked_points = [_read_point(mark.at) for mark in spec.marks]
    if spec.y_range:
        y_range = _read_range(spec.y_range)
    else:
        y_range = _Range(*fitting_range(curves, [y for _, y in marked_points]))

    colours = [scene.colour(curve.colour, scene.theme.series(number)) for number, curve in enumerate(spec.curves)]
    curve_labels = [curve.label for curve in spec.curves]
    body = draw_legend(scene, box, size, zip(curve_labels, colours, strict=True))
    axes = _draw_grid(spec, scene, body, size, x_range, y_range)
    _draw_axis_lines(scene, axes, size)
    for ys, colour in zip(curves, colours, strict=True):
        _draw_curve(scene, axes, size, ys, colour)
    _draw_marks(spec, scene, axes, size, marked_points)
    return box


def _read_range(text: str) -> _Range:
    low, high = read_numbers(text, 2)
    least_span = 1e-9 * max(abs(low), abs(high), 1e-6)  # In a narrower range, rounding errors would show.
    if high - low <= least_span:
        raise LayoutError(f'the range "{text}" must run from low to high')
    return _Range(low, high)


def _read_point(text: str) -> Point:
    x, y = read_numbers(text, 2)
    return x, y


def _draw_grid(spec: Plot, scene: Scene, box: Rect, size: float, x_range: _Range, y_range: _Range) -> _PlotAxes:
    """Draw the names of the axes, and the grid lines with their numbers."""
    theme = scene.theme
    y_name = scene.text(spec.y_label, size, width=box.width)
    scene.put(y_name, box.point(*TOP_LEFT), TOP_LEFT, colour=theme.muted, align="start")
    x_name = scene.text(spec.x_label, size, width=box.width)
    scene.put(x_name, box.point(*BOTTOM_RIGHT), BOTTOM_RIGHT, colour=theme.muted, align="right")

    def tick_text(tick: float) -> Text:
        return scene.text(written(tick), 0.85 * size)

    y_ticks = round_ticks(*y_range, most_parts=min(box.height / size / 2.4, _MOST_AXIS_PARTS))
    y_tick_width = max((tick_text(tick).width for tick in y_ticks), default=0)
    # How many ticks fit along x depends on their width, so that is measured on the densest ticks.
    densest_x_ticks = round_ticks(*x_range, most_parts=_MOST_AXIS_PARTS) or [x_range.low]
    x_tick_width = max(tick_text(tick).width for tick in densest_x_ticks)
    frame = box.trim(
        left=max(x_tick_width / 2, y_tick_width) + 0.5 * size,
        top=y_name.height + 0.7 * size,
        right=x_tick_width / 2 + 0.1 * size,
        bottom=x_name.height + 1.6 * size,
    )
    least_side = 4 * size
    if min(frame.width, frame.height) < least_side:
        raise NoRoomError
    x_ticks = round_ticks(*x_range, most_parts=min(frame.width / (x_tick_width + 1.5 * size), _MOST_AXIS_PARTS))

    axes = _PlotAxes(frame, x_range, y_range)
    for tick in y_ticks:
        scene.line(axes.horizontal_line(tick), colour=theme.rule, width=size / 22)
        scene.put(tick_text(tick), (frame.left - 0.4 * size, axes.y_of(tick)), RIGHT, colour=theme.muted)
    for tick in x_ticks:
        scene.line(axes.vertical_line(tick), colour=theme.rule, width=size / 22)
        scene.put(tick_text(tick), (axes.x_of(tick), frame.bottom + 0.52 * size), TOP, colour=theme.muted)
    return axes


def _draw_axis_lines(scene: Scene, axes: _PlotAxes, size: float) -> None:
    """An axis runs through zero, or along the edge that is nearest to it."""
    x_axis = axes.horizontal_line(axes.y_range.nearest(0.0))
    y_axis = axes.vertical_line(axes.x_range.nearest(0.0))
    for line in (x_axis, y_axis):
        scene.line(line, colour=scene.theme.ink, width=size / 14)
        scene.avoid(line)


def _draw_curve(scene: Scene, axes: _PlotAxes, size: float, ys: Samples, colour: str) -> None:
    line_width = size / 6
    clip = axes.frame.inset(-line_width / 2, 0)
    for branch in branches(ys, axes.x_range, axes.y_range):
        points = [axes.point_of(x, y) for x, y in branch]
        scene.line(points, colour=colour, width=line_width, clip=clip)
        scene.avoid([axes.frame.nearest(point) for point in points])


def _draw_marks(spec: Plot, scene: Scene, axes: _PlotAxes, size: float, points: list[Point]) -> None:
    theme = scene.theme
    for mark, (x, y) in zip(spec.marks, points, strict=True):
        if not (axes.x_range.contains(x) and axes.y_range.contains(y)):
            raise LayoutError(f'the mark at "{mark.at}" lies outside the ranges')
        scene.circle(axes.point_of(x, y), radius=0.27 * size, fill=theme.ink, stroke=theme.paper, width=size / 14)
    for mark, (x, y) in zip(spec.marks, points, strict=True):
        if mark.label:
            text = scene.text(mark.label, size, width=axes.frame.width / 2)
            scene.put_near(text, axes.point_of(x, y), _UP_AND_RIGHT, gap=0.35 * size)


PLOT = BlockType(
    name="plot",
    spec=Plot,
    draw=draw,
    purpose="curves",
    instructions=(
        'curves y of x, such as x^2 - 1, and marked points "x, y". A range is "low, high"; y_range may be empty.'
    ),
    text_size=28,
)
