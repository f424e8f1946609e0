"""A clock face at a given time."""

import math
import re

from ..errors import LayoutError, NoRoomError
from ..fields import Name
from ..geometry import Point, Rect, step
from ..scene import Scene
from .base import Block, BlockType

# The hour and the minute anywhere in a text, such as "7:05" or "at 15:40:30".
_TIME = re.compile(r"(?<![\d:])(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]?\d)(?!\d)")


class Clock(Block):
    time: Name


def draw(spec: Clock, scene: Scene, box: Rect, text_size: float) -> Rect:
    hour, minute = _read_time(spec.time)
    face = box.fit(1, 1)
    radius = 0.48 * face.width
    least_radius = 3 * text_size
    if radius < least_radius:
        raise NoRoomError

    _draw_dial(scene, face.centre, radius)
    hour_tip = _clockwise(face.centre, turns=(hour + minute / 60) / 12, distance=0.4 * radius)
    minute_tip = _clockwise(face.centre, turns=minute / 60, distance=0.61 * radius)
    scene.line([face.centre, hour_tip], colour=scene.theme.ink, width=0.06 * radius)
    scene.line([face.centre, minute_tip], colour=scene.theme.ink, width=0.032 * radius)
    scene.circle(face.centre, radius=0.05 * radius, fill=scene.theme.ink)
    return face


def _read_time(text: str) -> tuple[int, int]:
    time = _TIME.search(text)
    if not time:
        raise LayoutError("a clock's time must be HH:MM")
    return int(time["hour"]), int(time["minute"])


def _draw_dial(scene: Scene, centre: Point, radius: float) -> None:
    theme = scene.theme
    scene.circle(centre, radius, fill=theme.paper, stroke=theme.accent, width=0.06 * radius)
    for minute in range(60):
        turns = minute / 60
        outer_end = _clockwise(centre, turns, distance=0.93 * radius)
        is_hour_tick = minute % 5 == 0
        if is_hour_tick:
            inner_end = _clockwise(centre, turns, distance=0.86 * radius)
            scene.line([inner_end, outer_end], colour=theme.ink, width=0.02 * radius)
            hour = minute // 5 if minute else 12
            numeral_size = 0.18 * radius
            numeral_centre = _clockwise(centre, turns, distance=0.73 * radius)
            scene.put(scene.text(str(hour), numeral_size, bold=True), numeral_centre)
        else:
            inner_end = _clockwise(centre, turns, distance=0.9 * radius)
            scene.line([inner_end, outer_end], colour=theme.muted, width=0.008 * radius)


def _clockwise(centre: Point, turns: float, distance: float) -> Point:
    """Return the point at this distance, and this share of a full turn past twelve o'clock."""
    quarter_turn = 0.25  # An angle of 0 points at three o'clock.
    return step(centre, math.tau * (turns - quarter_turn), distance)


CLOCK = BlockType(
    name="clock",
    spec=Clock,
    draw=draw,
    instructions="a face at HH:MM.",
    text_size=30,
    is_centred=True,
)
