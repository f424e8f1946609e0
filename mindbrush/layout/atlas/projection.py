"""From latitudes and longitudes to a map's frame."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...support.arithmetic import clamp
from ..geometry import Point, Rect

# A map with nothing marked on it shows these positions, and is centred on this longitude.
_WORLD = ((-56.0, -168.0), (75.0, -60.0), (0.0, 60.0), (0.0, 180.0))
_WORLD_MIDDLE = 11.0

# All of these are in degrees.
_LEAST_SPAN = 1.2  # The coastlines are too coarse for a closer view.
_SINGLE_PLACE_SPAN = 8.0
_WIDEST_MERCATOR_SPAN = 80
_HIGHEST_MERCATOR_LATITUDE = 75
_USUAL_NORTH_LIMIT = 82
_USUAL_SOUTH_LIMIT = -60
_POLAR_MARGIN = 8
_NEARLY_POLE = 89.9  # Mercator's projection puts the pole itself at infinity.

# The two projections differ only in the factor by which they multiply latitudes.
_MERCATOR_FACTOR = 1.0
_MILLER_FACTOR = 0.8

_EQUATOR_METRES = 40_075_017


class Projection:
    """Mercator's projection for a region, and Miller's for a large part of the world, where it distorts less.

    A northing is a projected latitude: the distance above the equator, in the same unit as a degree of longitude.
    `scale` is the length of that unit in the scene, and `middle` is the longitude at the centre of the frame.
    """

    def __init__(self, shown: Sequence[Point], box: Rect, margin: float) -> None:
        latitudes, longitudes = np.array(shown or _WORLD, dtype=float).T
        if shown:
            self.middle, span_across = _longitude_range(longitudes)
        else:
            self.middle = _WORLD_MIDDLE
            span_across = 360.0
        is_large = span_across > _WIDEST_MERCATOR_SPAN or np.abs(latitudes).max() > _HIGHEST_MERCATOR_LATITUDE
        self._latitude_factor = _MILLER_FACTOR if is_large else _MERCATOR_FACTOR

        lowest, highest = self._northings([latitudes.min(), latitudes.max()])
        least_span = _SINGLE_PLACE_SPAN if len(shown) == 1 else _LEAST_SPAN
        self.scale = _scale_to_fit(max(span_across, least_span), max(highest - lowest, least_span), box, margin)

        # The empty poles are shown only if something is marked there.
        north_limit = max(_USUAL_NORTH_LIMIT, latitudes.max() + _POLAR_MARGIN)
        south_limit = min(_USUAL_SOUTH_LIMIT, latitudes.min() - _POLAR_MARGIN)
        top, bottom = self._northings([north_limit, south_limit])
        width = min(box.width, 360 * self.scale)
        height = min(box.height, (top - bottom) * self.scale)
        self.frame = Rect.at(box.centre, width, height)

        half_down = height / self.scale / 2
        self._middle_northing = clamp((lowest + highest) / 2, bottom + half_down, top - half_down)
        self.south = self._latitude(self._middle_northing - half_down)
        self.north = self._latitude(self._middle_northing + half_down)
        half_across = self.frame.width / self.scale / 2
        self.west = self.middle - half_across
        self.east = self.middle + half_across

    def latitude_at(self, y: float) -> float:
        below_middle = y - self.frame.y_at(0.5)
        return self._latitude(self._middle_northing - below_middle / self.scale)

    def metres_across(self, latitude: float) -> float:
        """Return the width of the map along this parallel."""
        return (self.east - self.west) / 360 * _EQUATOR_METRES * math.cos(math.radians(latitude))

    def points(self, positions: Sequence[Point]) -> list[Point]:
        """Project pairs of latitude and longitude, on whichever side of the date line the map shows them."""
        latitudes, longitudes = np.array(positions, dtype=float).reshape(-1, 2).T
        shown_longitudes = _wrap_longitudes(longitudes - self.middle) + self.middle
        return [(x, y) for x, y in self.project(latitudes, shown_longitudes).tolist()]

    def project(self, latitudes: Any, longitudes: Any) -> Any:
        """Return an array with the x and y of each position. The longitudes are used as they are."""
        centre_x, centre_y = self.frame.centre
        xs = centre_x + (longitudes - self.middle) * self.scale
        ys = centre_y - (self._northings(latitudes) - self._middle_northing) * self.scale
        return np.column_stack([xs, ys])

    def _northings(self, latitudes: Any) -> Any:
        angles = np.radians(np.clip(latitudes, -_NEARLY_POLE, _NEARLY_POLE)) * self._latitude_factor
        stretched = np.arcsinh(np.tan(angles))
        return np.degrees(stretched) / self._latitude_factor

    def _latitude(self, northing: float) -> float:
        """Return the latitude of a northing. This is the inverse of `_northings`."""
        stretched = math.radians(northing * self._latitude_factor)
        angle = math.atan(math.sinh(stretched))
        return math.degrees(angle) / self._latitude_factor


def _scale_to_fit(span_across: float, span_down: float, box: Rect, margin: float) -> float:
    """Return the scale at which these spans fit the box, inside the margin if possible."""
    room = box.inset(margin)
    scale = min(room.width / span_across, room.height / span_down)
    # The world should be no narrower than the box, but all that is marked must still fit its height.
    return clamp(scale, box.width / 360, box.height / span_down)


def _longitude_range(longitudes: Any) -> tuple[float, float]:
    """Return the middle and the width of the narrowest band that holds them all, which may cross the date line."""
    ordered = np.sort(longitudes % 360)
    gaps = np.diff(ordered, append=ordered[0] + 360)
    # The band is all that the widest gap leaves.
    widest_index = int(np.argmax(gaps))
    span = 360 - float(gaps[widest_index])
    east_edge = float(ordered[widest_index])
    return _wrap_longitudes(east_edge - span / 2), span


def _wrap_longitudes(degrees: Any) -> Any:
    """Return the same angles between -180 and 180."""
    return (degrees + 180) % 360 - 180
