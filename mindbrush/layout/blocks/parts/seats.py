"""A parliament: one dot for each seat, in a half circle."""

import math
from typing import NamedTuple

import numpy as np

from ...errors import LayoutError, NoRoomError
from ...geometry import TOP_LEFT, TOP_RIGHT, Rect, step
from ...scene import Scene
from ...typesetter import Text
from .chart_data import Share

_MOST_SEATS = 1000
_SEATS_PER_ROW_SQUARED = 4.2  # A hall of n rows looks evenly filled with this many times n² seats.
# These lengths are shares of the outermost row's radius.
_INNER_RADIUS = 0.45
_WIDEST_SPACING = 0.4


class _Seat(NamedTuple):
    angle: float
    """It runs from 0 at the left to pi at the right."""
    distance: float
    """The radius of its row, as a share of the outermost row's."""


def draw_seats(scene: Scene, box: Rect, text_size: float, parties: list[Share]) -> Rect:
    """Draw the parties from left to right, and a legend below them."""
    total = int(sum(party.value for party in parties))
    are_whole = all(party.value >= 0 and party.value % 1 == 0 for party in parties)
    if not are_whole or not 0 < total <= _MOST_SEATS:
        raise LayoutError(f"seats must be whole numbers, 1 to {_MOST_SEATS} in all")
    room_for_dot_and_value = 5 * text_size
    names = [scene.text(party.name, text_size, width=box.width - room_for_dot_and_value) for party in parties]
    legend_height = sum(_line_height(name, text_size) for name in names) + text_size
    least_hall_height = 5 * text_size
    if box.height - legend_height < least_hall_height:
        raise NoRoomError

    hall = _draw_hall(scene, box.trim(bottom=legend_height), parties)
    below_hall = Rect(box.left, hall.bottom + text_size, box.right, box.bottom)
    bottom = _draw_legend(scene, below_hall, text_size, parties, names)
    return Rect(box.left, hall.top, box.right, bottom)


def _draw_hall(scene: Scene, box: Rect, parties: list[Share]) -> Rect:
    colours = []
    for party in parties:
        colours += [party.colour] * int(party.value)
    seats, dot_share = _arrange_seats(len(colours))

    width_in_radii = 2 + 2 * dot_share
    height_in_radii = 1 + 2 * dot_share
    hall = box.fit(width_in_radii, height_in_radii)
    radius = hall.width / width_in_radii
    dot_radius = dot_share * radius
    centre = (hall.x_at(0.5), hall.bottom - dot_radius)
    for seat, colour in zip(seats, colours, strict=True):
        scene.circle(step(centre, math.pi + seat.angle, seat.distance * radius), dot_radius, fill=colour)
    return hall


def _arrange_seats(total: int) -> tuple[list[_Seat], float]:
    """Return the seats from left to right, and a dot's radius as a share of the outermost row's."""
    rows = max(round(math.sqrt(total / _SEATS_PER_ROW_SQUARED)), 1)
    distances = np.linspace(1, _INNER_RADIUS, rows)
    # Each row gets seats in proportion to its length. Rounding the running total keeps the sum exact.
    running_totals = np.round(np.cumsum([0, *distances]) / distances.sum() * total)
    counts = np.diff(running_totals).astype(int)

    seats = []
    row_spacing = (1 - _INNER_RADIUS) / max(rows - 1, 1)
    spacing = min(row_spacing, _WIDEST_SPACING)
    for distance, count in zip(distances, counts, strict=True):
        seats += [_Seat(float(angle), float(distance)) for angle in np.linspace(0, math.pi, count)]
        spacing_in_row = math.pi * distance / max(count - 1, 1)
        spacing = min(spacing, spacing_in_row)
    dot_share = 0.42 * spacing
    return sorted(seats), dot_share


def _draw_legend(scene: Scene, box: Rect, text_size: float, parties: list[Share], names: list[Text]) -> float:
    """Draw a line for each party, with its colour, its name and its seats. Return the y below the last line."""
    values = [scene.text(party.label, text_size, bold=True) for party in parties]
    room_for_dot_and_gaps = 2.6 * text_size
    width = max(name.width for name in names) + max(value.width for value in values) + room_for_dot_and_gaps
    left = box.x_at(0.5) - width / 2
    middle_of_line = 0.6 * text_size
    dot_radius = 0.4 * text_size
    name_indent = 1.3 * text_size
    top = box.top
    for party, name, value in zip(parties, names, values, strict=True):
        scene.circle((left + dot_radius, top + middle_of_line), dot_radius, fill=party.colour)
        scene.put(name, (left + name_indent, top), TOP_LEFT, align="start")
        scene.put(value, (left + width, top), TOP_RIGHT)
        top += _line_height(name, text_size)
    return top


def _line_height(name: Text, text_size: float) -> float:
    least_height = 1.2 * text_size
    gap = 0.15 * text_size
    return max(name.height, least_height) + gap
