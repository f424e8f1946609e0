"""Rendering a sketch. Importing this imports Matplotlib."""

import math
import re
import threading
from collections.abc import Mapping
from typing import Any

import matplotlib.style
from matplotlib import patches
from PIL import Image

from ..pictures import Picture
from .calculator import Calculator
from .expressions import ExactError
from .figures import draw_figure
from .graphs import draw_chart, draw_plot
from .sheet import SIDE, Sheet
from .sketch_spec import Chart, Clock, Figure, Group, Objects, Plot, Spec, Working

_MOST_OBJECTS = 200
_OVERLAY_SIDE = 2048
# Each corner's distance from the centre, and the turn at which the first one stands.
_CORNERS = {"square": ([1.0] * 4, 1 / 8), "triangle": ([1.0] * 3, 0.0), "star": ([1.0, 0.42] * 5, 0.0)}
_one_at_a_time = threading.Lock()  # Matplotlib's fonts and formula parser are shared


def render(spec: Spec, calculator: Calculator, pictures: Mapping[str, Picture]) -> Picture:
    """`pictures` are the user's, by id: the only ones that a sketch can show."""
    try:
        with _one_at_a_time, matplotlib.style.context("default"):
            return Picture.from_image(_draw(spec, calculator, pictures))
    except ExactError:
        raise
    except (ValueError, ArithmeticError, RecursionError) as error:  # mostly a formula that does not parse
        raise ExactError(f"it cannot be drawn: {' '.join(str(error).split())[:200]}") from None


def _draw(spec: Spec, calculator: Calculator, pictures: Mapping[str, Picture]) -> Image.Image:
    match spec:
        case Figure(over=over):
            if over and over.upper() not in pictures:
                raise ExactError(f"over must be empty, or one of the user's pictures {list(pictures)}")
            return draw_figure(spec, calculator, pictures[over.upper()].image(_OVERLAY_SIDE) if over else None)
        case Plot():
            return draw_plot(spec, calculator)
        case Chart():
            return draw_chart(spec, calculator)
        case Clock():
            return _clock(spec, Sheet(calculator))
        case Objects():
            return _objects(spec, Sheet(calculator))
        case Working():
            return _working(spec, Sheet(calculator))


def _clock(spec: Clock, sheet: Sheet) -> Image.Image:
    time = re.search(r"(?<![\d:])([01]?\d|2[0-4]):([0-5]?\d)(?!\d)", sheet.calculator.fill(spec.time))
    if not time:
        raise ExactError("a clock's time must be HH:MM")
    hour, minute = int(time[1]), int(time[2])

    def at(turns: float, radius: float) -> tuple[float, float]:
        return radius * math.sin(math.tau * turns), radius * math.cos(math.tau * turns)

    axes = sheet.bare_axes((-1.1, 1.1), (-1.1, 1.1))
    axes.add_patch(patches.Circle((0, 0), 1, fill=False, linewidth=10))
    for tick in range(60):
        is_hour = tick % 5 == 0
        ends = at(tick / 60, 0.91 if is_hour else 0.95), at(tick / 60, 0.99)
        axes.plot(*zip(*ends, strict=True), color="black", linewidth=7 if is_hour else 3)
        if is_hour:
            sheet.write(axes, at(tick / 60, 0.8), str(tick // 5 or 12), 64, va="center_baseline")
    for turns, length, width in (((hour + minute / 60) / 12, 0.44, 24), (minute / 60, 0.68, 12)):
        axes.plot(*zip((0, 0), at(turns, length), strict=True), color="black", linewidth=width, solid_capstyle="round")
    return sheet.image()


def _objects(spec: Objects, sheet: Sheet) -> Image.Image:
    """Each group is a grid in its box; without boxes, the groups stand side by side. None touches another."""
    axes = sheet.bare_axes((0, 1000), (1000, 0))
    counts = [sheet.calculator.numbers(group.count, 1)[0] for group in spec.groups]
    if any(count < 0 or count % 1 for count in counts) or not 0 < sum(counts) <= _MOST_OBJECTS:
        raise ExactError(f"counts must be whole numbers, 1 to {_MOST_OBJECTS} in all")
    placed: list[tuple[float, float, float]] = []
    share = 920 / len(counts)
    for number, (group, count) in enumerate(zip(spec.groups, counts, strict=True)):
        box = (
            sheet.calculator.numbers(group.box, 4)
            if group.box
            else [40 + number * share, 40, 40 + (number + 1) * share, 960]
        )
        if not (0 <= box[0] < box[2] <= 1000 and 0 <= box[1] < box[3] <= 1000):
            raise ExactError("a box is left, top, right, bottom, each from 0 to 1000")
        colour = sheet.colour(group.colour)
        for x, y, radius in _grid(int(count), *box):
            if radius < 6 or any(math.dist((x, y), other[:2]) < radius + other[2] + 4 for other in placed):
                raise ExactError(
                    "objects would touch or be too small to count; give each group a larger box of its own"
                )
            placed.append((x, y, radius))
            patch = _token(group, x, y, radius)
            patch.set(facecolor=colour, edgecolor="black", linewidth=2)
            axes.add_patch(patch)
    return sheet.image()


def _grid(count: int, left: float, top: float, right: float, bottom: float) -> list[tuple[float, float, float]]:
    """The centre and radius of each object, as large as they can be, with every row centred."""

    def cell(columns: int) -> float:
        return min((right - left) / columns, (bottom - top) / math.ceil(count / columns))

    if not count:
        return []
    columns = max(range(count, 0, -1), key=cell)
    step, rows = cell(columns), math.ceil(count / columns)
    grid = []
    for index in range(count):
        row, column = divmod(index, columns)
        in_row = min(columns, count - row * columns)
        x, y = (left + right + step * (2 * column - in_row + 1)) / 2, (top + bottom + step * (2 * row - rows + 1)) / 2
        grid.append((x, y, 0.42 * step))
    return grid


def _token(group: Group, x: float, y: float, radius: float) -> Any:
    if group.shape == "circle":
        return patches.Circle((x, y), radius)
    radii, first = _CORNERS[group.shape]
    turns = [math.tau * (first + corner / len(radii)) for corner in range(len(radii))]
    return patches.Polygon(
        [
            (x + radius * r * math.sin(turn), y - radius * r * math.cos(turn))
            for r, turn in zip(radii, turns, strict=True)
        ]
    )


def _working(spec: Working, sheet: Sheet) -> Image.Image:
    axes = sheet.bare_axes((0, SIDE), (SIDE, 0))
    step = min(150, 0.9 * SIDE / len(spec.lines))
    top = (SIDE - step * (len(spec.lines) - 1)) / 2
    texts = [
        sheet.write(axes, (64, top + step * number), line, 60, ha="left") for number, line in enumerate(spec.lines)
    ]
    sheet.shrink_to_fit(texts, SIDE - 128, 0.9 * step)
    return sheet.image()
