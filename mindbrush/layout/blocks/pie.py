"""A pie chart, with each slice named beside it."""

import math
from dataclasses import dataclass

import numpy as np

from ..errors import LayoutError, NoRoomError
from ..geometry import Rect, spread, step
from ..scene import Scene


@dataclass(frozen=True)
class Share:
    """A part of a whole."""

    name: str
    value: float
    label: str
    """The value as it is written."""
    colour: str


def draw_pie(scene: Scene, box: Rect, size: float, slices: list[Share], unit: str) -> Rect:
    total = sum(item.value for item in slices)
    if min(item.value for item in slices) < 0 or not total:
        raise LayoutError("a pie takes positive values")
    room = 0.24 * box.width
    names = [scene.text(item.name, size, width=room) for item in slices]
    suffix = unit if unit in ("", "%") else f" {unit}"
    values = [
        scene.text(item.label.removesuffix(unit).strip() + suffix, size, bold=True, width=room) for item in slices
    ]
    beside = max(text.width for text in names + values) + 1.7 * size
    radius = min(box.width / 2 - beside, box.height / 2 - 0.8 * size)
    if radius < 3 * size:
        raise NoRoomError

    middles = []
    # Thin slices are turned to the side, where their names can stand one above another.
    thin = [item.value for item in slices[-3:] if item.value < 0.05 * total]
    start = math.pi * sum(thin) / total if len(thin) > 1 else -math.pi / 2
    for item in slices:
        end = start + math.tau * item.value / total
        arc = [step(box.centre, angle, radius) for angle in np.linspace(start, end, int((end - start) * 40) + 2)]
        outline = arc if item.value == total else [box.centre, *arc]
        scene.polygon(outline, fill=item.colour, stroke=scene.theme.paper, width=size / 10)
        middles.append((start + end) / 2)
        start = end

    for side in (-1, 1):
        members = [number for number, angle in enumerate(middles) if (math.cos(angle) >= 0) == (side > 0)]
        members.sort(key=lambda number: math.sin(middles[number]))
        elbows = [step(box.centre, middles[number], radius + 0.6 * size) for number in members]
        heights = [names[number].height + values[number].height + 0.3 * size for number in members]
        levels = spread([y for _, y in elbows], heights, box.top, box.bottom)
        if levels is None:
            raise NoRoomError
        x = box.centre[0] + side * (radius + 1.6 * size)
        for number, elbow, level in zip(members, elbows, levels, strict=True):
            leader = [step(box.centre, middles[number], radius), elbow, (x - side * 0.9 * size, level)]
            scene.line([*leader, (x - side * 0.3 * size, level)], scene.theme.muted, size / 20)
            top = level - (names[number].height + values[number].height) / 2
            anchor = (0, 0) if side > 0 else (1, 0)
            placed = scene.put(names[number], (x, top), anchor, align="left" if side > 0 else "right")
            scene.put(values[number], (x, placed.bottom), anchor, align="left" if side > 0 else "right")
    reach = [box.centre[1] - radius - 0.6 * size, box.centre[1] + radius + 0.6 * size]
    reach += [edge for label in scene.labels for edge in (label.rect.top, label.rect.bottom)]
    return Rect(box.left, min(reach), box.right, max(reach))
