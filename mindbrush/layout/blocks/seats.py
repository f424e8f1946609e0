"""A parliament: one dot for each seat, in a half circle."""

import math

import numpy as np

from ..errors import LayoutError, NoRoomError
from ..geometry import Rect, step
from ..scene import Scene
from .pie import Share

_MOST_SEATS = 1000
_INNER = 0.45  # the first row's radius, as a share of the last one's


def draw_seats(scene: Scene, box: Rect, size: float, parties: list[Share], unit: str) -> Rect:
    """The parties sit from left to right, and a key stands below them."""
    total = int(sum(party.value for party in parties))
    if any(party.value < 0 or party.value % 1 for party in parties) or not 0 < total <= _MOST_SEATS:
        raise LayoutError(f"seats must be whole numbers, 1 to {_MOST_SEATS} in all")
    names = [scene.text(party.name, size, width=box.width - 5 * size) for party in parties]
    key_height = sum(max(name.height, 1.2 * size) + 0.15 * size for name in names) + size
    if box.height - key_height < 5 * size:
        raise NoRoomError
    spots, dot = _spots(total)
    hall = box.trim(bottom=key_height).fit(2 + 2 * dot, 1 + 2 * dot)
    radius = hall.width / (2 + 2 * dot)
    centre = hall.centre[0], hall.bottom - dot * radius
    colours = [party.colour for party in parties for _ in range(int(party.value))]
    for (angle, distance), colour in zip(spots, colours, strict=True):
        scene.circle(step(centre, math.pi + angle, distance * radius), dot * radius, fill=colour)

    values = [scene.text(party.label, size, bold=True) for party in parties]
    width = max(name.width for name in names) + max(value.width for value in values) + 2.6 * size
    left = box.centre[0] - width / 2
    top = hall.bottom + size
    for party, name, value in zip(parties, names, values, strict=True):
        scene.circle((left + 0.4 * size, top + 0.6 * size), 0.4 * size, fill=party.colour)
        scene.put(name, (left + 1.3 * size, top), (0, 0), align="start")
        scene.put(value, (left + width, top), (1, 0))
        top += max(name.height, 1.2 * size) + 0.15 * size
    return Rect(box.left, hall.top, box.right, top)


def _spots(total: int) -> tuple[list[tuple[float, float]], float]:
    """Each seat's angle and distance, from left to right, and the radius of a dot. The hall's radius is 1."""
    rows = max(round(math.sqrt(total / 4.2)), 1)
    distances = np.linspace(1, _INNER, rows)
    counts = np.diff(np.round(np.cumsum([0, *distances]) / distances.sum() * total)).astype(int)
    spots = [
        (float(angle), float(distance))
        for distance, count in zip(distances, counts, strict=True)
        for angle in np.linspace(0, math.pi, count)
    ]
    along = min(math.pi * distance / max(count - 1, 1) for distance, count in zip(distances, counts, strict=True))
    return sorted(spots), 0.42 * min(along, (1 - _INNER) / max(rows - 1, 1), 0.4)
