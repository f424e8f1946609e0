"""Geometry, on a blank sheet or over the user's picture."""

import math
from typing import Any

import numpy as np
from matplotlib import patches, patheffects
from PIL import Image

from .calculator import Calculator
from .expressions import ExactError
from .sheet import SIDE, Sheet
from .sketch_spec import Figure, Shape

_POINTS = {"point": (1, 1), "text": (1, 1), "circle": (1, 1), "angle": (3, 3), "line": (2, 60), "arrow": (2, 60)}
_ARC, _LABEL_GAP = 56, 16


def draw_figure(spec: Figure, calculator: Calculator, background: Image.Image | None) -> Image.Image:
    """All is turned into pixels first, with y upward, so that angles and circles are true on any picture."""
    sheet = Sheet(calculator, background.size if background else (SIDE, SIDE))
    points = [_points(shape, calculator) for shape in spec.shapes]
    radii = [calculator.numbers(shape.radius or "0", 1)[0] if shape.type == "circle" else 0 for shape in spec.shapes]
    if any(shape.type == "circle" and radius <= 0 for shape, radius in zip(spec.shapes, radii, strict=True)):
        raise ExactError("a circle needs a radius")
    if background:
        width, height = background.size
        if not all(((group >= 0) & (group <= 1000)).all() for group in points):
            raise ExactError("over a picture, points run from 0 to 1000")
        scale = width / 1000
        pixels = [group * (scale, -height / 1000) + (0, height) for group in points]
    else:
        width = height = SIDE
        reach = np.vstack(
            [group + sign * radius for group, radius in zip(points, radii, strict=True) for sign in (-1, 1)]
        )
        low, high = reach.min(axis=0), reach.max(axis=0)
        scale = 0.74 * SIDE / (max(high - low) or 1)
        pixels = [(group - (low + high) / 2) * scale + SIDE / 2 for group in points]

    axes = sheet.bare_axes((0, width), (0, height))
    if background:
        axes.imshow(background, extent=(0, width, 0, height), interpolation="nearest", aspect="auto")
    pen = _Pen(sheet, axes, max(width, height) / SIDE, np.vstack(pixels).mean(axis=0))
    for shape, group, radius in zip(spec.shapes, pixels, radii, strict=True):
        pen.draw(shape, group, radius * scale, sheet.colour(shape.colour, "red" if background else "black"))
    return sheet.image()


def _points(shape: Shape, calculator: Calculator) -> Any:
    least, most = _POINTS.get(shape.type, (3, 60))
    if not least <= len(shape.points) <= most:
        raise ExactError(f"a {shape.type} takes {least if least == most else f'{least} or more'} points")
    return np.array([calculator.numbers(point, 2) for point in shape.points])


def _unit(vector: Any) -> Any:
    length = math.hypot(*vector)
    return vector / length if length > 1e-6 else np.array([0.0, 1.0])


class _Pen:
    def __init__(self, sheet: Sheet, axes: Any, weight: float, centre: Any) -> None:
        self.sheet, self.axes, self.weight, self.centre = sheet, axes, weight, centre

    def draw(self, shape: Shape, points: Any, radius: float, colour: str) -> None:
        line: dict[str, Any] = {"color": colour, "linewidth": 5 * self.weight}
        first = points[0]
        anchor, outward = first, np.zeros(2)  # the label stands beside the anchor, in this direction
        if shape.type == "point":
            self.axes.plot(*first, "o", color=colour, markersize=14 * self.weight)
            outward = _unit(first - self.centre)
        elif shape.type == "circle":
            self.axes.add_patch(patches.Circle(first, radius, fill=False, **line))
            anchor, outward = first + np.array([0, radius]), np.array([0, 1])
        elif shape.type == "polygon":
            self.axes.add_patch(patches.Polygon(points, fill=False, joinstyle="round", **line))
            anchor = points.mean(axis=0)
        elif shape.type == "angle":
            anchor, outward = self._angle(*points, line=line)
        elif shape.type in ("line", "arrow"):
            self.axes.plot(*points.T, solid_capstyle="round", **line)
            if shape.type == "arrow":
                back = _unit(points[-2] - points[-1]) * 32 * self.weight
                side = np.array([back[1], -back[0]]) * 0.45
                self.axes.plot(*(points[-1] + np.array([back + side, (0, 0), back - side])).T, **line)
            start, end = points[(len(points) - 1) // 2 :][:2]
            anchor, across = (start + end) / 2, _unit((end - start)[::-1] * (1, -1))
            outward = across if across @ (anchor - self.centre) >= 0 else -across
        if shape.label:
            self._label(shape.label, anchor, outward, colour)

    def _label(self, label: str, anchor: Any, outward: Any, colour: str) -> None:
        halo = [patheffects.withStroke(linewidth=6 * self.weight, foreground="white")]
        text = self.sheet.write(
            self.axes, anchor, label, max(34 * self.weight, 16), color=colour, path_effects=halo, zorder=5
        )
        reach = abs(outward) @ text.get_window_extent().size / 2
        text.set_position(anchor + outward * (reach + _LABEL_GAP * self.weight))
        self.sheet.keep_inside(text)

    def _angle(self, first: Any, vertex: Any, last: Any, *, line: dict[str, Any]) -> Any:
        """The smaller angle at the middle point: an arc, or a square if it is right. Returns where its label goes."""
        one, other, size = _unit(first - vertex), _unit(last - vertex), _ARC * self.weight
        start = math.atan2(one[1], one[0])
        sweep = (math.atan2(other[1], other[0]) - start + math.pi) % math.tau - math.pi
        if abs(one @ other) < 0.005:
            mark = np.array([one, one + other, other]) * 0.7
        else:
            turns = start + np.linspace(0, sweep, 40)
            mark = np.column_stack([np.cos(turns), np.sin(turns)])
        self.axes.plot(*(vertex + mark * size).T, **line)
        bisector = np.array([math.cos(start + sweep / 2), math.sin(start + sweep / 2)])
        return vertex + bisector * size * 1.2, bisector
