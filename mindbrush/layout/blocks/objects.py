"""So many tokens, in groups. None touches another, so they can be counted."""

import math
from typing import Literal

from pydantic import Field

from ..colours import DARK, mix
from ..errors import LayoutError
from ..fields import Name, Numbers, Spec
from ..geometry import Point, Rect, step
from ..numbers import read_box, read_number
from ..scene import Scene
from .base import Block, BlockType

_MOST_OBJECTS = 200
_SMALLEST_RADIUS = 6
# Each corner's distance from the centre, and the turn at which the first one stands.
_CORNERS = {"square": ([1.0] * 4, 1 / 8), "triangle": ([1.0] * 3, 0.0), "star": ([1.0, 0.42] * 5, 0.0)}


class Group(Spec):
    count: Numbers
    shape: Literal["circle", "square", "triangle", "star"] = "circle"
    colour: Name = ""
    box: Numbers = ""


class Objects(Block):
    groups: tuple[Group, ...] = Field(min_length=1, max_length=12)


def draw(spec: Objects, scene: Scene, box: Rect, size: float) -> Rect:
    counts = [read_number(group.count) for group in spec.groups]
    if any(count < 0 or count % 1 for count in counts) or not 0 < sum(counts) <= _MOST_OBJECTS:
        raise LayoutError(f"counts must be whole numbers, 1 to {_MOST_OBJECTS} in all")
    rooms = [_room(group, number, len(counts), box) for number, group in enumerate(spec.groups)]
    pitches = [_pitch(int(count), room) for count, room in zip(counts, rooms, strict=True)]
    if not any(group.box for group in spec.groups):  # groups that are compared have tokens of one size
        pitches = [min(pitches)] * len(pitches)

    placed: list[tuple[Point, float]] = []
    for number, (group, count, room, pitch) in enumerate(zip(spec.groups, counts, rooms, pitches, strict=True)):
        radius = 0.42 * pitch
        for centre in _centres(int(count), room, pitch):
            touches = any(math.dist(centre, other) < radius + reach + 2 for other, reach in placed)
            if touches or radius < _SMALLEST_RADIUS:
                raise LayoutError(
                    "objects would touch or be too small to count; give each group a larger box of its own"
                )
            placed.append((centre, radius))
            _draw_token(scene, group, centre, radius, scene.colour(group.colour, scene.theme.series(number)))
    return box


def _room(group: Group, number: int, groups: int, box: Rect) -> Rect:
    """Without a box of its own, a group stands beside the others, or below them in a tall box."""
    if group.box:
        return read_box(group.box, box)
    gap = 0.03 if groups > 1 else 0
    start = (number + gap) / groups
    end = (number + 1 - gap) / groups
    return box.part(start, 0, end, 1) if box.width >= box.height else box.part(0, start, 1, end)


def _pitch(count: int, room: Rect) -> float:
    """The largest distance between centres at which the tokens fit in rows."""
    options = (min(room.width / columns, room.height / math.ceil(count / columns)) for columns in range(1, count + 1))
    return max(options, default=math.inf)


def _centres(count: int, room: Rect, pitch: float) -> list[Point]:
    """In rows that are as even as can be, each centred."""
    if not count:
        return []
    rows = math.ceil(count / int(room.width / pitch + 1e-6))
    columns = math.ceil(count / rows)
    centres = []
    for index in range(count):
        row, column = divmod(index, columns)
        in_row = min(columns, count - row * columns)
        x = room.centre[0] + pitch * (column - (in_row - 1) / 2)
        centres.append((x, room.centre[1] + pitch * (row - (rows - 1) / 2)))
    return centres


def _draw_token(scene: Scene, group: Group, centre: Point, radius: float, colour: str) -> None:
    style = {"fill": colour, "stroke": mix(colour, DARK, 0.5), "width": min(2.5, radius / 10)}
    if group.shape == "circle":
        scene.circle(centre, radius, **style)
        return
    radii, first = _CORNERS[group.shape]
    angles = [math.tau * (first + corner / len(radii) - 0.25) for corner in range(len(radii))]
    scene.polygon([step(centre, angle, share * radius) for angle, share in zip(angles, radii, strict=True)], **style)


OBJECTS = BlockType(
    name="objects",
    spec=Objects,
    draw=draw,
    purpose="things to count",
    instructions=(
        "groups of so many plain tokens, which stand for the things to be counted. Give each group the colour of "
        "its things, and a box within the block; with empty boxes the groups stand side by side."
    ),
    text_size=30,
    is_centred=True,
)
