"""Groups of tokens. None touches another, so they can be counted."""

import math
from typing import Literal, NamedTuple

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
_SMALLEST_GAP = 2
_THICKEST_OUTLINE = 2.5
_QUARTER_TURN = 0.25  # An angle of 0 points to the right, which is this far past the top.
_TOLERANCE = 1e-6  # A row that misses the room only by a rounding error still fits.


class _Polygon(NamedTuple):
    corner_distances: list[float]
    """Each is a share of the token's radius."""
    rotation: float = 0
    """The first corner lies this share of a full turn past the top."""


_POLYGONS = {
    "square": _Polygon([1.0] * 4, rotation=1 / 8),
    "triangle": _Polygon([1.0] * 3),
    "star": _Polygon([1.0, 0.42] * 5),
}


class _Token(NamedTuple):
    centre: Point
    radius: float

    def touches(self, other: "_Token") -> bool:
        return math.dist(self.centre, other.centre) < self.radius + other.radius + _SMALLEST_GAP


class Group(Spec):
    count: Numbers
    shape: Literal["circle", "square", "triangle", "star"] = "circle"
    colour: Name = ""
    box: Numbers = ""


class Objects(Block):
    groups: tuple[Group, ...] = Field(min_length=1, max_length=12)


def draw(spec: Objects, scene: Scene, box: Rect, text_size: float) -> Rect:
    counts = _read_counts(spec)
    rooms = [_room(spec, group_index, box) for group_index in range(len(spec.groups))]
    spacings = [_widest_spacing(count, room) for count, room in zip(counts, rooms, strict=True)]
    if not any(group.box for group in spec.groups):  # Groups that are compared have tokens of one size.
        spacings = [min(spacings)] * len(spacings)

    drawn: list[_Token] = []
    for group_index, group in enumerate(spec.groups):
        for token in _arrange_tokens(counts[group_index], rooms[group_index], spacings[group_index]):
            if token.radius < _SMALLEST_RADIUS or any(token.touches(other) for other in drawn):
                raise LayoutError(
                    "objects would touch or be too small to count; give each group a larger box of its own"
                )
            _draw_token(scene, token, group.shape, colour=scene.colour(group.colour, scene.theme.series(group_index)))
            drawn.append(token)
    return box


def _read_counts(spec: Objects) -> list[int]:
    counts = [read_number(group.count) for group in spec.groups]
    are_whole = all(count >= 0 and count % 1 == 0 for count in counts)
    if not are_whole or not 0 < sum(counts) <= _MOST_OBJECTS:
        raise LayoutError(f"counts must be whole numbers, 1 to {_MOST_OBJECTS} in all")
    return [int(count) for count in counts]


def _room(spec: Objects, group_index: int, box: Rect) -> Rect:
    """Return a group's part of the box.

    A group without a box of its own is placed beside the others, or below them in a tall box.
    """
    group = spec.groups[group_index]
    if group.box:
        return read_box(group.box, box)
    group_count = len(spec.groups)
    margin_share = 0.03 if group_count > 1 else 0
    start = (group_index + margin_share) / group_count
    end = (group_index + 1 - margin_share) / group_count
    if box.width >= box.height:
        return box.part(start, 0, end, 1)
    return box.part(0, start, 1, end)


def _widest_spacing(count: int, room: Rect) -> float:
    """Return the largest distance between centres at which the tokens fit in rows."""
    spacings = []
    for columns in range(1, count + 1):
        rows = math.ceil(count / columns)
        spacings.append(min(room.width / columns, room.height / rows))
    return max(spacings, default=math.inf)


def _arrange_tokens(count: int, room: Rect, spacing: float) -> list[_Token]:
    """Place the tokens in rows. The rows are as even as possible, and each is centred."""
    if count == 0:
        return []
    most_columns = int(room.width / spacing + _TOLERANCE)
    rows = math.ceil(count / most_columns)
    columns = math.ceil(count / rows)
    centre_x, centre_y = room.centre
    tokens = []
    for index in range(count):
        row, column = divmod(index, columns)
        count_in_row = min(columns, count - row * columns)
        x = centre_x + spacing * (column - (count_in_row - 1) / 2)
        y = centre_y + spacing * (row - (rows - 1) / 2)
        tokens.append(_Token((x, y), radius=0.42 * spacing))
    return tokens


def _draw_token(scene: Scene, token: _Token, shape: str, colour: str) -> None:
    outline_width = min(token.radius / 10, _THICKEST_OUTLINE)
    style = {"fill": colour, "stroke": mix(colour, DARK, share=0.5), "width": outline_width}
    if shape == "circle":
        scene.circle(token.centre, token.radius, **style)
        return
    polygon = _POLYGONS[shape]
    corners = []
    for corner_index, distance in enumerate(polygon.corner_distances):
        turns_past_top = polygon.rotation + corner_index / len(polygon.corner_distances)
        corners.append(step(token.centre, math.tau * (turns_past_top - _QUARTER_TURN), distance * token.radius))
    scene.polygon(corners, **style)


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
