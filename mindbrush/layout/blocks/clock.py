"""A clock face at a given time."""

import math
import re

from ..errors import LayoutError, NoRoomError
from ..fields import Name
from ..geometry import Point, Rect, step
from ..scene import Scene
from .base import Block, BlockType


class Clock(Block):
    time: Name


def draw(spec: Clock, scene: Scene, box: Rect, size: float) -> Rect:
    time = re.search(r"(?<![\d:])([01]?\d|2[0-4]):([0-5]?\d)(?!\d)", spec.time)
    if not time:
        raise LayoutError("a clock's time must be HH:MM")
    hour, minute = int(time[1]), int(time[2])
    theme = scene.theme
    face = box.fit(1, 1)
    radius = 0.48 * face.width
    if 0.2 * radius < 0.6 * size:
        raise NoRoomError

    def at(turns: float, share: float) -> Point:
        return step(face.centre, math.tau * (turns - 0.25), share * radius)

    scene.circle(face.centre, radius, fill=theme.paper, stroke=theme.accent, width=0.06 * radius)
    for tick in range(60):
        if tick % 5:
            scene.line([at(tick / 60, 0.9), at(tick / 60, 0.93)], theme.muted, 0.008 * radius)
        else:
            scene.line([at(tick / 60, 0.86), at(tick / 60, 0.93)], theme.ink, 0.02 * radius)
            scene.put(scene.text(str(tick // 5 or 12), 0.18 * radius, bold=True), at(tick / 60, 0.73))
    scene.line([face.centre, at((hour + minute / 60) / 12, 0.4)], theme.ink, 0.06 * radius)
    scene.line([face.centre, at(minute / 60, 0.61)], theme.ink, 0.032 * radius)
    scene.circle(face.centre, 0.05 * radius, fill=theme.ink)
    return face


CLOCK = BlockType(
    name="clock",
    spec=Clock,
    draw=draw,
    instructions=("a face at HH:MM."),
    text_size=30,
    is_centred=True,
)
