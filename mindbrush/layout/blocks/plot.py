"""Curves y of x, and marked points."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import Field

from ...support.arithmetic import clamp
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
_UP_AND_RIGHT = -math.pi / 4  # This is in radians, and y grows downward.

# In a range that is narrower than this share of its numbers, rounding errors would show.
_LEAST_RELATIVE_SPAN = 1e-9
_LEAST_MAGNITUDE = 1e-6

# These are multiples of the text's size.
_TICK_TEXT_SIZE = 0.85
_Y_TICK_SPACING = 2.4
_GAP_BETWEEN_X_TICKS = 1.5
_Y_TICK_GAP = 0.4
_X_TICK_GAP = 0.52
_LEFT_MARGIN = 0.5
_TOP_MARGIN = 0.7
_RIGHT_MARGIN = 0.1
_BOTTOM_MARGIN = 1.6  # It holds the gap and one line of tick text.
_LEAST_FRAME_SIDE = 4


class Curve(Spec):
    y: Numbers
    """A formula of x, as text."""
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
        return clamp(value, self.low, self.high)


@dataclass(frozen=True)
class _PlotAxes:
    """Where the plot's x and y lie on the canvas."""

    frame: Rect
    x_range: _Range
    y_range: _Range
    x_ticks: list[float]
    y_ticks: list[float]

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


def draw(spec: Plot, scene: Scene, box: Rect, text_size: float) -> Rect:
    if not spec.curves and not spec.marks:
        raise LayoutError("a plot needs a curve or a mark")
    x_range = _read_range(spec.x_range)
    sampled_curves = [sample_curve(curve.y, x_range.low, x_range.high) for curve in spec.curves]
    marked_points = [_read_point(mark.at) for mark in spec.marks]
    if spec.y_range:
        y_range = _read_range(spec.y_range)
    else:
        y_range = _Range(*fitting_range(sampled_curves, [y for _, y in marked_points]))

    colours = [scene.colour(curve.colour, scene.theme.series(number)) for number, curve in enumerate(spec.curves)]
    curve_labels = [curve.label for curve in spec.curves]
    body = draw_legend(scene, box, text_size, zip(curve_labels, colours, strict=True))
    inside_names = _draw_axis_names(spec, scene, body, text_size)
    axes = _fit_axes(scene, inside_names, text_size, x_range, y_range, full_height=body.height)
    _draw_grid(scene, axes, text_size)
    _draw_axis_lines(scene, axes, text_size)
    for samples, colour in zip(sampled_curves, colours, strict=True):
        _draw_curve(scene, axes, text_size, samples, colour)
    _draw_marks(spec, scene, axes, text_size, marked_points)
    return box


def _read_range(text: str) -> _Range:
    low, high = read_numbers(text, 2)
    if high <= low:
        raise LayoutError(f'the range "{text}" must run from low to high')
    magnitude = max(abs(low), abs(high), _LEAST_MAGNITUDE)
    if high - low <= _LEAST_RELATIVE_SPAN * magnitude:
        raise LayoutError(f'the range "{text}" is too narrow')
    return _Range(low, high)


def _read_point(text: str) -> Point:
    x, y = read_numbers(text, 2)
    return x, y


def _draw_axis_names(spec: Plot, scene: Scene, box: Rect, text_size: float) -> Rect:
    """Write the name of y at the top and that of x at the bottom. Return the part of the box between them."""
    muted = scene.theme.muted
    y_name = scene.text(spec.y_label, text_size, width=box.width)
    scene.put(y_name, box.point(*TOP_LEFT), TOP_LEFT, colour=muted, align="start")
    x_name = scene.text(spec.x_label, text_size, width=box.width)
    scene.put(x_name, box.point(*BOTTOM_RIGHT), BOTTOM_RIGHT, colour=muted, align="right")
    return box.trim(top=y_name.height, bottom=x_name.height)


def _tick_text(scene: Scene, tick: float, text_size: float) -> Text:
    return scene.text(written(tick), _TICK_TEXT_SIZE * text_size)


def _fit_axes(
    scene: Scene, box: Rect, text_size: float, x_range: _Range, y_range: _Range, full_height: float
) -> _PlotAxes:
    """Choose the ticks, and a frame that leaves room for their numbers."""
    y_parts_that_fit = full_height / (_Y_TICK_SPACING * text_size)
    y_ticks = round_ticks(*y_range, most_parts=min(y_parts_that_fit, _MOST_AXIS_PARTS))
    y_tick_width = max((_tick_text(scene, tick, text_size).width for tick in y_ticks), default=0)
    # How many ticks fit along x depends on their width, so that is measured on the densest ticks.
    densest_x_ticks = round_ticks(*x_range, most_parts=_MOST_AXIS_PARTS) or [x_range.low]
    x_tick_width = max(_tick_text(scene, tick, text_size).width for tick in densest_x_ticks)

    frame = box.trim(
        left=max(x_tick_width / 2, y_tick_width) + _LEFT_MARGIN * text_size,
        top=_TOP_MARGIN * text_size,
        right=x_tick_width / 2 + _RIGHT_MARGIN * text_size,
        bottom=_BOTTOM_MARGIN * text_size,
    )
    if min(frame.width, frame.height) < _LEAST_FRAME_SIDE * text_size:
        raise NoRoomError

    x_tick_spacing = x_tick_width + _GAP_BETWEEN_X_TICKS * text_size
    x_parts_that_fit = frame.width / x_tick_spacing
    x_ticks = round_ticks(*x_range, most_parts=min(x_parts_that_fit, _MOST_AXIS_PARTS))
    return _PlotAxes(frame, x_range, y_range, x_ticks, y_ticks)


def _draw_grid(scene: Scene, axes: _PlotAxes, text_size: float) -> None:
    """Draw the grid lines with their numbers."""
    theme = scene.theme
    line_width = text_size / 22
    left_of_frame = axes.frame.left - _Y_TICK_GAP * text_size
    below_frame = axes.frame.bottom + _X_TICK_GAP * text_size
    for tick in axes.y_ticks:
        scene.line(axes.horizontal_line(tick), colour=theme.rule, width=line_width)
        scene.put(_tick_text(scene, tick, text_size), (left_of_frame, axes.y_of(tick)), RIGHT, colour=theme.muted)
    for tick in axes.x_ticks:
        scene.line(axes.vertical_line(tick), colour=theme.rule, width=line_width)
        scene.put(_tick_text(scene, tick, text_size), (axes.x_of(tick), below_frame), TOP, colour=theme.muted)


def _draw_axis_lines(scene: Scene, axes: _PlotAxes, text_size: float) -> None:
    """An axis runs through zero, or along the edge that is nearest to it."""
    x_axis = axes.horizontal_line(axes.y_range.nearest(0.0))
    y_axis = axes.vertical_line(axes.x_range.nearest(0.0))
    line_width = text_size / 14
    for line in (x_axis, y_axis):
        scene.line(line, colour=scene.theme.ink, width=line_width)
        scene.keep_labels_off(line)


def _draw_curve(scene: Scene, axes: _PlotAxes, text_size: float, samples: Samples, colour: str) -> None:
    line_width = text_size / 6
    clip = axes.frame.grown(line_width / 2, 0)
    for branch in branches(samples, axes.x_range, axes.y_range):
        points = [axes.point_of(x, y) for x, y in branch]
        scene.line(points, colour=colour, width=line_width, clip=clip)
        scene.keep_labels_off([axes.frame.nearest(point) for point in points])


def _draw_marks(spec: Plot, scene: Scene, axes: _PlotAxes, text_size: float, points: list[Point]) -> None:
    theme = scene.theme
    for mark, (x, y) in zip(spec.marks, points, strict=True):
        if not (axes.x_range.contains(x) and axes.y_range.contains(y)):
            raise LayoutError(f'the mark at "{mark.at}" lies outside the ranges')
        scene.circle(
            axes.point_of(x, y), radius=0.27 * text_size, fill=theme.ink, stroke=theme.paper, width=text_size / 14
        )
    for mark, (x, y) in zip(spec.marks, points, strict=True):
        if mark.label:
            text = scene.text(mark.label, text_size, width=axes.frame.width / 2)
            scene.put_near(text, axes.point_of(x, y), _UP_AND_RIGHT, gap=0.35 * text_size)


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
