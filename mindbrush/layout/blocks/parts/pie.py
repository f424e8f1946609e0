"""A pie chart, with each slice named beside it."""

import math
from dataclasses import dataclass

import numpy as np

from ...errors import LayoutError, NoRoomError
from ...geometry import TOP_LEFT, TOP_RIGHT, Rect, spread, step
from ...scene import Scene
from ...typesetter import Align, Text
from .chart_data import Share
from .extent import extended_to_labels

_LABEL_SHARE = 0.24  # A label is wrapped to this share of the box's width.
_THIN_SHARE = 0.05  # A slice is thin if it has less than this share of the whole.
_POINTS_PER_RADIAN = 40
_END_POINTS = 2  # Even the shortest arc has these.
_ELBOW_DISTANCE = 0.6  # A label's line bends this many text sizes outside the pie.
_UPWARD = -math.pi / 2


@dataclass(frozen=True)
class _SliceLabel:
    """A slice's name above its value."""

    name: Text
    value: Text
    angle: float
    """The direction of the slice's middle."""

    @property
    def height(self) -> float:
        return self.name.height + self.value.height

    @property
    def is_on_right(self) -> bool:
        return math.cos(self.angle) >= 0


def draw_pie(scene: Scene, box: Rect, text_size: float, slices: list[Share], unit: str) -> Rect:
    total = sum(share.value for share in slices)
    if any(share.value < 0 for share in slices) or total == 0:
        raise LayoutError("a pie takes positive values")
    label_width = _LABEL_SHARE * box.width
    names = [scene.text(share.name, text_size, width=label_width) for share in slices]
    values = [scene.text(_with_unit(share.label, unit), text_size, bold=True, width=label_width) for share in slices]
    room_for_lines = 1.7 * text_size
    room_for_labels = max(text.width for text in names + values) + room_for_lines
    vertical_margin = 0.8 * text_size
    radius = min(box.width / 2 - room_for_labels, box.height / 2 - vertical_margin)
    least_radius = 3 * text_size
    if radius < least_radius:
        raise NoRoomError

    angles = _draw_slices(scene, box, text_size, radius, slices)
    labels = [_SliceLabel(name, value, angle) for name, value, angle in zip(names, values, angles, strict=True)]
    labels.sort(key=lambda label: math.sin(label.angle))  # They now run from top to bottom.
    _write_labels(scene, box, text_size, radius, [label for label in labels if not label.is_on_right], on_right=False)
    _write_labels(scene, box, text_size, radius, [label for label in labels if label.is_on_right], on_right=True)

    pie = Rect(box.left, box.y_at(0.5) - radius, box.right, box.y_at(0.5) + radius)
    return extended_to_labels(pie.grown(0, _ELBOW_DISTANCE * text_size), scene)


def _with_unit(label: str, unit: str) -> str:
    """Return the label with the unit once at its end, even if it had the unit already."""
    number = label.removesuffix(unit).strip()
    if unit in ("", "%"):
        return number + unit
    return f"{number} {unit}"


def _draw_slices(scene: Scene, box: Rect, text_size: float, radius: float, slices: list[Share]) -> list[float]:
    """Draw the slices clockwise, and return the direction of each one's middle."""
    total = sum(share.value for share in slices)
    middles = []
    start = _start_angle(slices, total)
    for share in slices:
        end = start + math.tau * share.value / total
        point_count = int((end - start) * _POINTS_PER_RADIAN) + _END_POINTS
        arc = [step(box.centre, angle, radius) for angle in np.linspace(start, end, point_count)]
        outline = arc if share.value == total else [box.centre, *arc]
        scene.polygon(outline, fill=share.colour, stroke=scene.theme.paper, width=text_size / 10)
        middles.append((start + end) / 2)
        start = end
    return middles


def _start_angle(slices: list[Share], total: float) -> float:
    """Return the direction in which the first slice starts, which is usually upward.

    If the pie ends in thin slices, they are turned to the right, where their names can stack.
    """
    last_slices = slices[-3:]
    thin_values = [share.value for share in last_slices if share.value < _THIN_SHARE * total]
    if len(thin_values) > 1:
        return math.pi * sum(thin_values) / total
    return _UPWARD


def _write_labels(
    scene: Scene, box: Rect, text_size: float, radius: float, labels: list[_SliceLabel], *, on_right: bool
) -> None:
    """Write the labels of one side in a column, each with a line to its slice."""
    outward = 1 if on_right else -1
    anchor = TOP_LEFT if on_right else TOP_RIGHT
    align: Align = "left" if on_right else "right"

    elbows = [step(box.centre, label.angle, radius + _ELBOW_DISTANCE * text_size) for label in labels]
    gap = 0.3 * text_size
    label_ys = spread([y for _, y in elbows], [label.height + gap for label in labels], box.top, box.bottom)
    if label_ys is None:
        raise NoRoomError

    label_distance = 1.6 * text_size
    x = box.x_at(0.5) + outward * (radius + label_distance)
    second_elbow_x = x - outward * 0.9 * text_size
    line_end_x = x - outward * 0.3 * text_size
    for label, elbow, y in zip(labels, elbows, label_ys, strict=True):
        on_rim = step(box.centre, label.angle, radius)
        second_elbow = (second_elbow_x, y)
        at_label = (line_end_x, y)
        scene.line([on_rim, elbow, second_elbow, at_label], colour=scene.theme.muted, width=text_size / 20)
        name_rect = scene.put(label.name, (x, y - label.height / 2), anchor, align=align)
        scene.put(label.value, (x, name_rect.bottom), anchor, align=align)
