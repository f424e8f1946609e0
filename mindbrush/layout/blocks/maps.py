"""A map with real coastlines, marked places, and routes with their computed distances."""

import itertools
import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from geographiclib.geodesic import Geodesic
from pydantic import Field

from ..atlas import coastlines, gazetteer
from ..atlas.coastlines import Outlines
from ..atlas.projection import Projection
from ..colours import DARK, WHITE
from ..errors import LayoutError, NoRoomError
from ..fields import Name, Numbers, Spec, Words
from ..geometry import Point, Rect, direction
from ..numbers import read_numbers, written
from ..scene import Scene, VectorPath, path_data
from .axes import round_step
from .base import Block, BlockType

_SEA, _LAND, _COAST, _BORDER = "#cfe3f0", "#f7f3e8", "#86a9bf", "#b3a894"
_COUNTRY_NAME = "#7d7462"
_ROUTE_COLOURS = ("#c23b4b", "#1f6aa5", "#1d7d72", "#7a5ba6")
_MOST_TOWNS = 200
_MOST_EDGE_POINTS = 5000
_METRES = {"km": 1000, "miles": 1609.344}


class Place(Spec):
    name: Name
    country: Name = ""
    is_town: bool = True
    at: Numbers = ""
    """Latitude and longitude. The model's estimate is replaced by the gazetteer's before the map is drawn."""
    label: Words = ""


class Route(Spec):
    stops: tuple[Name, ...] = Field(min_length=2, max_length=30)
    distances: Literal["km", "miles", "none"] = "km"


class Country(Spec):
    code: Name
    label: Words = ""


class Map(Block):
    places: tuple[Place, ...] = Field(default=(), max_length=30)
    routes: tuple[Route, ...] = Field(default=(), max_length=8)
    countries: tuple[Country, ...] = Field(default=(), max_length=30)


@dataclass(frozen=True)
class _Leg:
    """The shortest way over the Earth's ellipsoid between two stops."""

    positions: list[Point]
    """Latitudes and longitudes along the way."""
    distance: str
    """The length with its unit. It is empty if none should be written."""
    colour: str


def draw(spec: Map, scene: Scene, box: Rect, size: float) -> Rect:
    if min(box.width, box.height) < 8 * size:
        raise NoRoomError
    legs = _legs(spec)
    shown = [_position(place) for place in spec.places]
    for leg in legs:
        shown += leg.positions
    if len(spec.places) < 2:  # The countries are then what the map is about.
        for country in spec.countries:
            shown += gazetteer.towns_of(country.code)
    projection = Projection(shown, box, margin=min(3.5 * size, 0.15 * min(box.width, box.height)))
    frame = projection.frame
    outlines = coastlines.outlines(projection)

    _draw_land(scene, projection, outlines)
    with scene.keeping_to(frame.inset(0.3 * size)):
        uses_miles = any(route.distances == "miles" for route in spec.routes)
        _draw_scale_bar(scene, projection, size, "miles" if uses_miles else "km")
        lines = [projection.points(leg.positions) for leg in legs]
        for leg, line in zip(legs, lines, strict=True):
            scene.line(line, WHITE, size / 3.4, clip=frame)
            scene.line(line, leg.colour, size / 6, clip=frame)
            scene.avoid(line)
        _draw_places(spec, scene, projection, lines, size)
        for leg, line in zip(legs, lines, strict=True):
            _write_distance(scene, leg, line, size)
        for country in spec.countries:
            _write_country(scene, country, projection, outlines, size)
    scene.rectangle(frame, stroke=_COAST, width=1.5)
    return frame


def _position(place: Place) -> Point:
    latitude, longitude = read_numbers(place.at, 2)
    if abs(latitude) > 90 or abs(longitude) > 180:
        raise LayoutError(f'"{place.at}" is no latitude and longitude')
    return latitude, longitude


def _legs(spec: Map) -> list[_Leg]:
    legs = []
    for route, colour in zip(spec.routes, itertools.cycle(_ROUTE_COLOURS)):
        stops = [_position_of_stop(spec, name) for name in route.stops]
        for start, end in itertools.pairwise(stops):
            way = Geodesic.WGS84.InverseLine(*start, *end)
            samples = [way.Position(metres) for metres in np.linspace(0, way.s13, 33)]
            positions = [(sample["lat2"], sample["lon2"]) for sample in samples]
            legs.append(_Leg(positions, _written_distance(way.s13, route.distances), colour))
    return legs


def _position_of_stop(spec: Map, name: str) -> Point:
    """A stop is a place's label or its name."""
    places = [place for place in spec.places if place.label == name]
    places = places or [place for place in spec.places if place.name == name]
    positions = {_position(place) for place in places}
    if not positions:
        raise LayoutError(f'the route stops at "{name}", which is not the name of one of the places')
    if len(positions) > 1:
        raise LayoutError(f'several places are called "{name}"; give each its own label, and use that in the route')
    return positions.pop()


def _written_distance(metres: float, unit: str) -> str:
    if unit == "none":
        return ""
    length = metres / _METRES[unit]
    decimals = 1 if length < 10 else 0
    return f"{written(round(length, decimals))} {unit}"


def _draw_land(scene: Scene, projection: Projection, outlines: Outlines) -> None:
    frame = projection.frame
    scene.rectangle(frame, fill=_SEA)
    # The coast is stroked first and half covered by the land, which hides where the data is cut at the date line.
    has_seam = projection.west < -180 or projection.east > 180
    for lines, fill in ((outlines.land, _LAND), (outlines.lakes, _SEA), (outlines.islands, _LAND)):
        data = _joined(lines)
        scene.shapes.append(VectorPath(data, stroke=_COAST, width=2.4, clip=frame, rounded=False))
        scene.shapes.append(VectorPath(data, fill=fill, stroke=fill if has_seam else "none", width=0.4, clip=frame))
    scene.shapes.append(VectorPath(_joined(outlines.borders), stroke=_BORDER, width=1.3, clip=frame, rounded=False))


def _joined(lines: list[Any]) -> str:
    return "".join(path_data(line.tolist()) for line in lines)


def _draw_places(spec: Map, scene: Scene, projection: Projection, lines: list[list[Point]], size: float) -> None:
    labelled = list(dict.fromkeys((place.label or place.name, _position(place)) for place in spec.places))
    dots = projection.points([position for _, position in labelled])
    for dot in dots:
        scene.circle(dot, 0.26 * size, fill=WHITE, stroke=DARK, width=size / 8)
        ring = Rect.at(dot, 0.4 * size, 0.4 * size)
        scene.avoid([ring.point(0, 0), ring.point(1, 0), ring.point(1, 1), ring.point(0, 1)])
    for (label, _), dot in zip(labelled, dots, strict=True):
        text = scene.text(label, size, bold=True, width=max(9 * size, scene.bounds.width / 4))
        scene.put_near(text, dot, _away_from_routes(dot, lines), 0.45 * size, DARK, halo=_LAND)


def _away_from_routes(dot: Point, lines: list[list[Point]]) -> float:
    """Return the direction that the routes at this dot leave free. Without routes, it is to the right."""
    angles = []
    for line in lines:
        for end, next_point in ((line[0], line[1]), (line[-1], line[-2])):
            if math.dist(end, dot) < 1:
                angles.append(direction(next_point, end))
    return math.atan2(sum(map(math.sin, angles)), sum(map(math.cos, angles)))


def _write_distance(scene: Scene, leg: _Leg, line: list[Point], size: float) -> None:
    if not leg.distance:
        return
    middle = len(line) // 2
    across = direction(line[middle - 1], line[middle + 1]) + math.pi / 2
    upward = across if math.sin(across) < 0 else across + math.pi
    text = scene.text(leg.distance, 0.88 * size, bold=True)
    scene.put_near(text, line[middle], upward, 0.25 * size, leg.colour, halo=_LAND)


def _write_country(scene: Scene, country: Country, projection: Projection, outlines: Outlines, size: float) -> None:
    """The name is centred on the country's own town that has the most free land around it.

    A country that is out of sight is not named.
    """
    name = country.label or gazetteer.country_name(country.code)
    text = scene.text(name.upper(), 0.78 * size, width=max(8 * size, projection.frame.width / 5))
    towns = projection.points(gazetteer.towns_of(country.code))
    towns = towns[:: len(towns) // _MOST_TOWNS + 1]
    visible = [town for town in towns if projection.frame.nearest(town) == town]
    if not visible:
        return
    edges = np.vstack([np.empty((0, 2)), *outlines.land, *outlines.borders])
    edges = np.vstack([edges[:: len(edges) // _MOST_EDGE_POINTS + 1], *scene.obstacles])

    def free_land(town: Point) -> float:
        if not scene.is_free(Rect.at(town, text.width, text.height).inset(-size / 3)):
            return -1
        return float(np.hypot(*(edges - town).T).min(initial=math.inf))

    x, y = max(visible, key=free_land)
    scene.put_near(text, (x, y + text.height / 2), -math.pi / 2, 0, _COUNTRY_NAME, halo=_LAND, tied=False)


def _draw_scale_bar(scene: Scene, projection: Projection, size: float, unit: str) -> None:
    """Only on the map of a region. Where the scale changes from south to north, the bar says where it holds."""
    span = projection.north - projection.south
    if span > 30:
        return
    frame = projection.frame
    left, y = frame.left + size, frame.bottom - 0.9 * size
    latitude = round(projection.latitude_at(frame.centre[1]))
    units_across = projection.metres_across(latitude) / _METRES[unit]
    length = round_step(units_across / 10, 1)
    where = f" ({abs(latitude)}°{'N' if latitude >= 0 else 'S'})" if span > 5 else ""
    right = left + length / units_across * frame.width
    bar = [(left, y - 0.2 * size), (left, y), (right, y), (right, y - 0.2 * size)]
    scene.line(bar, DARK, size / 16)
    scene.avoid(bar)
    scene.put(scene.text(f"{written(length)} {unit}{where}", 0.7 * size), (left, y - 0.25 * size), (0, 1), DARK)


MAP = BlockType(
    name="map",
    spec=Map,
    draw=draw,
    instructions=(
        "real coastlines and borders are drawn around the places. For each place give its English name, the two-"
        'letter code of its country, at as your estimate of "latitude, longitude", and a label if it should be '
        "written otherwise. Towns are looked up; is_town is false for a mountain, a lake or a building. A route "
        "runs through the names of places; the straight-line distance of each leg is computed and written, unless "
        "distances is none. countries: those whose names should be written; without places, the map shows them."
    ),
    text_size=28,
)
