"""Curves y of x, and marked points."""

import functools
import math
import re
from typing import Any

import numpy as np
from pydantic import Field

from ...exact.errors import ExactError
from ...exact.expressions import evaluate
from ..errors import LayoutError, NoRoomError
from ..fields import Name, Numbers, Spec, Words
from ..geometry import Point, Rect
from ..numbers import calculator, read_numbers, written
from ..scene import Scene
from .axes import draw_legend, round_ticks
from .base import Block, BlockType

_SAMPLES = 801


class Curve(Spec):
    y: Numbers
    label: Words = ""
    colour: Name = ""


class Mark(Spec):
    at: Numbers
    label: Words = ""


class Plot(Block):
    x_range: Numbers
    y_range: Numbers = ""
    x_label: Words = ""
    y_label: Words = ""
    curves: tuple[Curve, ...] = Field(default=(), max_length=6)
    marks: tuple[Mark, ...] = Field(default=(), max_length=60)


def draw(spec: Plot, scene: Scene, box: Rect, size: float) -> Rect:
    if not spec.curves and not spec.marks:
        raise LayoutError("a plot needs a curve or a mark")
    theme = scene.theme
    left, right = _range(spec.x_range)
    curves = [_values(curve.y, left, right) for curve in spec.curves]
    marks = [read_numbers(mark.at, 2) for mark in spec.marks]
    low, high = _range(spec.y_range) if spec.y_range else _fitting_range(curves, [y for _, y in marks])
    colours = [scene.colour(curve.colour, theme.series(number)) for number, curve in enumerate(spec.curves)]

    body = draw_legend(scene, box, size, list(zip([curve.label for curve in spec.curves], colours, strict=True)))
    y_name = scene.put(scene.text(spec.y_label, size, width=box.width), body.point(0, 0), (0, 0), theme.muted, "start")
    x_name = scene.put(scene.text(spec.x_label, size, width=box.width), body.point(1, 1), (1, 1), theme.muted, "right")
    y_ticks = round_ticks(low, high, min(body.height / size / 2.4, 12))
    y_texts = [scene.text(written(tick), 0.85 * size) for tick in y_ticks]
    x_width = max(scene.text(written(tick), 0.85 * size).width for tick in round_ticks(left, right, 12) or [left])
    frame = body.trim(
        left=max([x_width / 2, *(text.width for text in y_texts)]) + 0.5 * size,
        top=y_name.height + 0.7 * size,
        right=x_width / 2 + 0.1 * size,
        bottom=x_name.height + 1.6 * size,
    )
    if min(frame.width, frame.height) < 4 * size:
        raise NoRoomError

    def point_of(x: float, y: float) -> Point:
        return frame.point((x - left) / (right - left), (high - y) / (high - low))

    for tick, text in zip(y_ticks, y_texts, strict=True):
        scene.line([point_of(left, tick), point_of(right, tick)], theme.rule, size / 22)
        scene.put(text, (frame.left - 0.4 * size, point_of(left, tick)[1]), (1, 0.5), theme.muted)
    for tick in round_ticks(left, right, min(frame.width / (x_width + 1.5 * size), 12)):
        scene.line([point_of(tick, low), point_of(tick, high)], theme.rule, size / 22)
        below = point_of(tick, low)[0], frame.bottom + 0.52 * size
        scene.put(scene.text(written(tick), 0.85 * size), below, (0.5, 0), theme.muted)
    origin_x = min(max(0.0, left), right)
    origin_y = min(max(0.0, low), high)
    for ends in (
        [point_of(left, origin_y), point_of(right, origin_y)],
        [point_of(origin_x, low), point_of(origin_x, high)],
    ):
        scene.line(ends, theme.ink, size / 14)
        scene.avoid(ends)

    for ys, colour in zip(curves, colours, strict=True):
        for branch in _branches(np.linspace(left, right, _SAMPLES), ys, low, high):
            points = [point_of(x, y) for x, y in branch]
            scene.line(points, colour, size / 6, clip=frame.inset(-size / 12, 0))
            scene.avoid([frame.nearest(point) for point in points])
    for mark, (x, y) in zip(spec.marks, marks, strict=True):
        if not (left <= x <= right and low <= y <= high):
            raise LayoutError(f'the mark at "{mark.at}" lies outside the ranges')
        scene.circle(point_of(x, y), 0.27 * size, fill=theme.ink, stroke=theme.paper, width=size / 14)
    for mark, (x, y) in zip(spec.marks, marks, strict=True):
        if mark.label:
            scene.put_near(
                scene.text(mark.label, size, width=frame.width / 2), point_of(x, y), -math.pi / 4, 0.35 * size
            )
    return box


def _range(text: str) -> tuple[float, float]:
    low, high = read_numbers(text, 2)
    if high - low <= 1e-9 * max(abs(low), abs(high), 1e-6):
        raise LayoutError(f'the range "{text}" must run from low to high')
    return low, high


@functools.lru_cache(maxsize=12)
def _values(formula: str, left: float, right: float) -> Any:
    """The curve's y at each sample, and NaN where it has none."""
    tree = calculator().parse(re.sub(r"^(y|[a-z]\(x\))\s*=", "", formula))
    ys = []
    fault = ""
    for x in np.linspace(left, right, _SAMPLES).tolist():
        try:
            ys.append(float(evaluate(tree, {"x": x})))
        except (ExactError, TypeError) as error:
            ys.append(math.nan)
            fault = str(error)
    if np.isnan(ys).all():
        raise LayoutError(f'the curve "{formula}" has no value: {fault}')
    return np.clip(ys, -1e15, 1e15)


def _fitting_range(curves: list[Any], marked: list[float]) -> tuple[float, float]:
    """All values and the x axis, unless a pole would flatten the rest."""
    low = high = 0.0
    if curves:
        low, near_low, near_high, high = np.nanpercentile(np.concatenate(curves), (0, 3, 97, 100))
        if high - low > 5 * (near_high - near_low) > 0:
            low, high = near_low, near_high
    low = min(low, 0, *marked)
    high = max(high, 0, *marked)
    margin = 0.08 * (high - low) or 1
    return low - margin if low else 0, high + margin


def _branches(xs: Any, ys: Any, low: float, high: float) -> list[Any]:
    """The pieces of a curve. It is not joined across a pole, or where it has no value."""
    span = high - low
    jumps = ~(np.abs(np.diff(ys)) <= span)
    pieces = np.split(np.column_stack([xs, np.clip(ys, low - span, high + span)]), np.flatnonzero(jumps) + 1)
    return [piece for piece in pieces if len(piece) > 1]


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
