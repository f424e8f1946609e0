"""From latitudes and longitudes to a map's frame."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..geometry import Point, Rect

_WORLD = ((-56.0, -168.0), (75.0, -60.0), (0.0, 60.0), (0.0, 180.0))
_LEAST_SPAN = 1.2  # in degrees: the coastlines are too coarse for a closer view
_ALONE_SPAN = 8.0
_EQUATOR_METRES = 40_075_017


class Projection:
    """Mercator's projection for a region, and Miller's for a large part of the world, where it distorts less."""

    def __init__(self, shown: Sequence[Point], box: Rect, margin: float) -> None:
        latitudes, longitudes = np.array(shown or _WORLD, dtype=float).T
        self.middle, span = _longitude_range(longitudes) if shown else (11.0, 360.0)
        is_large = span > 80 or np.abs(latitudes).max() > 75
        self._flattening = 0.8 if is_large else 1.0
        low, high = self._height(np.array([latitudes.min(), latitudes.max()]))
        least = _ALONE_SPAN if len(shown) == 1 else _LEAST_SPAN
        room = box.inset(margin)
        self.scale = max(min(room.width / max(span, least), room.height / max(high - low, least)), box.width / 360)
        self.scale = min(self.scale, box.height / max(high - low, least))

        # The empty poles are shown only if something is marked there.
        top, bottom = self._height(np.array([max(82, latitudes.max() + 8), min(-60, latitudes.min() - 8)]))
        height = min(box.height, (top - bottom) * self.scale)
        self.frame = Rect.at(box.centre, min(box.width, 360 * self.scale), height)
        half = height / self.scale / 2
        self._level = min(max((low + high) / 2, bottom + half), top - half)
        self.south, self.north = self._latitude(self._level - half), self._latitude(self._level + half)
        self.west = self.middle - self.frame.width / self.scale / 2
        self.east = self.middle + self.frame.width / self.scale / 2

    def latitude_at(self, y: float) -> float:
        return self._latitude(self._level - (y - self.frame.centre[1]) / self.scale)

    def metres_across(self, latitude: float) -> float:
        """The width of the map along this parallel."""
        return (self.east - self.west) / 360 * _EQUATOR_METRES * math.cos(math.radians(latitude))

    def points(self, positions: Sequence[Point]) -> list[Point]:
        """For pairs of latitude and longitude, on whichever side of the date line the map shows them."""
        latitudes, longitudes = np.array(positions, dtype=float).reshape(-1, 2).T
        near = (longitudes - self.middle + 180) % 360 - 180 + self.middle
        return [(x, y) for x, y in self.project(latitudes, near).tolist()]

    def project(self, latitudes: Any, longitudes: Any) -> Any:
        x, y = self.frame.centre
        return np.column_stack(
            [x + (longitudes - self.middle) * self.scale, y - (self._height(latitudes) - self._level) * self.scale]
        )

    def _height(self, latitudes: Any) -> Any:
        """In the same unit as a degree of longitude."""
        angles = np.radians(np.clip(latitudes, -89.9, 89.9)) * self._flattening
        return np.degrees(np.arcsinh(np.tan(angles))) / self._flattening

    def _latitude(self, height: float) -> float:
        return math.degrees(math.atan(math.sinh(math.radians(height * self._flattening)))) / self._flattening


def _longitude_range(longitudes: Any) -> tuple[float, float]:
    """The middle and the width of the narrowest band that holds them all, which may cross the date line."""
    ordered = np.sort(longitudes % 360)
    gaps = np.diff(ordered, append=ordered[0] + 360)
    widest = int(np.argmax(gaps))
    span = 360 - float(gaps[widest])
    return (float(ordered[widest]) - span / 2 + 180) % 360 - 180, span
