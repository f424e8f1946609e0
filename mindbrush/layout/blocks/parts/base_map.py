"""What a map shows besides its places and routes: land and sea, the names of countries, and a scale bar."""

import math
from typing import Any

import numpy as np

from ...atlas import gazetteer
from ...atlas.coastlines import Outlines
from ...atlas.projection import Projection
from ...colours import DARK
from ...geometry import BOTTOM_LEFT, Point, Rect
from ...numbers import written
from ...scene import Scene, VectorPath, path_data
from .axes import round_step

LAND_COLOUR = "#f7f3e8"
COAST_COLOUR = "#86a9bf"
METRES_PER_UNIT = {"km": 1000, "miles": 1609.344}

_SEA_COLOUR = "#cfe3f0"
_BORDER_COLOUR = "#b3a894"
_COUNTRY_NAME_COLOUR = "#7d7462"
_MOST_TOWNS = 200
_MOST_EDGE_POINTS = 5000
# These are the degrees of latitude that a map spans. The scale changes from south to north.
_MOST_DEGREES_WITH_SCALE_BAR = 30
_MOST_DEGREES_WITH_EVEN_SCALE = 5
_UPWARD = -math.pi / 2


def draw_land(scene: Scene, projection: Projection, outlines: Outlines) -> None:
    frame = projection.frame
    scene.rectangle(frame, fill=_SEA_COLOUR)
    # The coast is stroked first and half covered by the land, which hides where the data is cut at the date line.
    crosses_date_line = projection.west < -180 or projection.east > 180
    layers = [(outlines.land, LAND_COLOUR), (outlines.lakes, _SEA_COLOUR), (outlines.islands, LAND_COLOUR)]
    for lines, fill in layers:
        data = _path_of(lines)
        seam_cover = fill if crosses_date_line else "none"
        scene.shapes.append(VectorPath(data, stroke=COAST_COLOUR, width=2.4, clip=frame, rounded=False))
        scene.shapes.append(VectorPath(data, fill=fill, stroke=seam_cover, width=0.4, clip=frame))
    borders = _path_of(outlines.borders)
    scene.shapes.append(VectorPath(borders, stroke=_BORDER_COLOUR, width=1.3, clip=frame, rounded=False))


def _path_of(lines: list[Any]) -> str:
    return "".join(path_data(line.tolist()) for line in lines)


def write_country_name(
    scene: Scene, projection: Projection, outlines: Outlines, text_size: float, country_code: str, name: str
) -> None:
    """Write the name centred on the country's own town that has the most free land around it.

    A country that is out of sight is not named.
    """
    name_size = 0.78 * text_size
    least_width = 8 * text_size
    name_width = max(least_width, projection.frame.width / 5)
    text = scene.text(name.upper(), name_size, width=name_width)
    towns = _thin_out(projection.points(gazetteer.towns_of(country_code)), _MOST_TOWNS)
    visible_towns = [town for town in towns if projection.frame.nearest(town) == town]
    if not visible_towns:
        return
    edge_points = np.vstack([np.empty((0, 2)), *outlines.land, *outlines.borders])
    obstacles = np.vstack([_thin_out(edge_points, _MOST_EDGE_POINTS), *scene.obstacles])

    def free_distance(town: Point) -> float:
        """Return the distance to the nearest obstacle, or -1 if the name has no room here."""
        margin = text_size / 3
        with_margin = Rect.at(town, text.width, text.height).grown(margin)
        if not scene.is_free(with_margin):
            return -1
        across, down = (obstacles - town).T
        return float(np.hypot(across, down).min(initial=math.inf))

    x, y = max(visible_towns, key=free_distance)
    below_name = (x, y + text.height / 2)
    scene.put_near(text, below_name, _UPWARD, gap=0, colour=_COUNTRY_NAME_COLOUR, halo=LAND_COLOUR, with_leader=False)


def _thin_out(points: Any, most: int) -> Any:
    """Return every second, third or later point, so that there are no more than this many."""
    stride = len(points) // most + 1
    return points[::stride]


def draw_scale_bar(scene: Scene, projection: Projection, text_size: float, unit: str) -> None:
    """Draw a scale bar at the bottom left.

    Only the map of a region has a bar. Where the scale is uneven, the bar says at which latitude it is true.
    """
    degrees = projection.north - projection.south
    if degrees > _MOST_DEGREES_WITH_SCALE_BAR:
        return
    frame = projection.frame
    latitude = round(projection.latitude_at(frame.y_at(0.5)))
    units_across = projection.metres_across(latitude) / METRES_PER_UNIT[unit]
    least_length = units_across / 10
    length = round_step(least_length, most_parts=1)

    left = frame.left + text_size
    right = left + length / units_across * frame.width
    gap_below = 0.9 * text_size
    bottom = frame.bottom - gap_below
    tick_height = 0.2 * text_size
    top = bottom - tick_height
    bar = [(left, top), (left, bottom), (right, bottom), (right, top)]
    scene.line(bar, colour=DARK, width=text_size / 16)
    scene.keep_labels_off(bar)

    label = f"{written(length)} {unit}"
    if degrees > _MOST_DEGREES_WITH_EVEN_SCALE:
        hemisphere = "N" if latitude >= 0 else "S"
        label += f" ({abs(latitude)}°{hemisphere})"
    label_size = 0.7 * text_size
    label_gap = 0.25 * text_size
    scene.put(scene.text(label, label_size), (left, bottom - label_gap), BOTTOM_LEFT, colour=DARK)
