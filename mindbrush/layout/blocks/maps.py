"""A map with real coastlines, marked places, and routes with their computed distances."""

import itertools
import math
from typing import Any, Literal

import numpy as np
from geographiclib.geodesic import Geodesic
from pydantic import Field

from ..atlas import coastlines, gazetteer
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


def draw(spec: Map, scene: Scene, box: Rect, size: float) -> Rect:
    if min(box.width, box.height) < 8 * size:
        raise NoRoomError
    places = {place.name: _position(place) for place in spec.places}
    legs = [_leg(places, *ends) for route in spec.routes for ends in itertools.pairwise(route.stops)]
    towns = [gazetteer.towns_of(country.code) for country in spec.countries]
    shown = [*places.values(), *(point for leg in legs for point in leg)]
    if len(places) < 2:  # the countries are then what the map is about
        shown += [point for group in towns for point in group]
    projection = Projection(shown, box, margin=min(3.5 * size, 0.15 * min(box.width, box.height)))
    frame = projection.frame

    _draw_land(scene, projection)
    with scene.keeping_to(frame.inset(0.3 * size)):
        _draw_scale_bar(scene, projection, size, "miles" if any(r.distances == "miles" for r in spec.routes) else "km")
        lines = [projection.points(leg) for leg in legs]
        colours = [_ROUTE_COLOURS[n % 4] for n, route in enumerate(spec.routes) for _ in route.stops[1:]]
        for line, colour in zip(lines, colours, strict=True):
            scene.line(line, WHITE, size / 3.4, clip=frame)
            scene.line(line, colour, size / 6, clip=frame)
            scene.avoid(line)
        _draw_places(spec, scene, projection.points(list(places.values())), lines, size)
        _write_distances(spec, scene, places, list(zip(lines, colours, strict=True)), size)
        for country, group in zip(spec.countries, towns, strict=True):
            _write_country(scene, country.label, projection.points(group), frame, size)
    scene.rectangle(frame, stroke=_COAST, width=1.5)
    return frame


def distance(start: Point, end: Point, unit: str) -> float:
    """Along the shortest way over the Earth's ellipsoid, between two pairs of latitude and longitude."""
    return float(Geodesic.WGS84.Inverse(*start, *end)["s12"]) / _METRES[unit]


def _position(place: Place) -> Point:
    latitude, longitude = read_numbers(place.at, 2)
    if abs(latitude) > 90 or abs(longitude) > 180:
        raise LayoutError(f'"{place.at}" is no latitude and longitude')
    return latitude, longitude


def _leg(places: dict[str, Point], start: str, end: str) -> list[Point]:
    for name in (start, end):
        if name not in places:
            raise LayoutError(f'the route stops at "{name}", which is not the name of one of the places')
    line = Geodesic.WGS84.InverseLine(*places[start], *places[end])
    positions = (line.Position(line.s13 * share) for share in np.linspace(0, 1, 33))
    return [(position["lat2"], position["lon2"]) for position in positions]


def _draw_land(scene: Scene, projection: Projection) -> None:
    frame = projection.frame
    scene.rectangle(frame, fill=_SEA)
    land, lakes, islands, borders = (_joined(lines) for lines in coastlines.outlines(projection))
    # The coast is stroked first and half covered by the land, which hides where the data is cut at the date line.
    has_seam = projection.west < -180 or projection.east > 180
    for data, fill in ((land, _LAND), (lakes, _SEA), (islands, _LAND)):
        scene.shapes.append(VectorPath(data, stroke=_COAST, width=2.4, clip=frame, rounded=False))
        scene.shapes.append(VectorPath(data, fill=fill, stroke=fill if has_seam else "none", width=0.4, clip=frame))
    scene.shapes.append(VectorPath(borders, stroke=_BORDER, width=1.3, clip=frame, rounded=False))


def _joined(lines: list[Any]) -> str:
    return "".join(path_data(line.tolist()) for line in lines)


def _draw_places(spec: Map, scene: Scene, dots: list[Point], lines: list[list[Point]], size: float) -> None:
    for dot in dots:
        scene.circle(dot, 0.26 * size, fill=WHITE, stroke=DARK, width=size / 8)
        ring = Rect.at(dot, 0.4 * size, 0.4 * size)
        scene.avoid([ring.point(0, 0), ring.point(1, 0), ring.point(1, 1), ring.point(0, 1)])
    labels = {place.name: place.label or place.name for place in spec.places}
    for label, dot in zip(labels.values(), dots, strict=True):
        # The label stands on the side that the routes leave free.
        ways = [direction(end[0], end[1]) for line in lines for end in (line, line[::-1]) if math.dist(end[0], dot) < 1]
        away = math.atan2(-sum(map(math.sin, ways)), -sum(map(math.cos, ways))) if ways else 0
        text = scene.text(label, size, bold=True, width=max(9 * size, scene.bounds.width / 4))
        scene.put_near(text, dot, away, 0.45 * size, DARK, halo=_LAND)


def _write_distances(
    spec: Map, scene: Scene, places: dict[str, Point], lines: list[tuple[list[Point], str]], size: float
) -> None:
    legs = [(route.distances, ends) for route in spec.routes for ends in itertools.pairwise(route.stops)]
    for (unit, (start, end)), (line, colour) in zip(legs, lines, strict=True):
        if unit != "none":
            length = distance(places[start], places[end], unit)
            text = scene.text(f"{written(round(length, 1 if length < 10 else 0))} {unit}", 0.88 * size, bold=True)
            middle = len(line) // 2
            across = direction(line[middle - 1], line[middle + 1]) + math.pi / 2
            upward = across if math.sin(across) < 0 else across + math.pi
            scene.put_near(text, line[middle], upward, 0.25 * size, colour, halo=_LAND)


def _write_country(scene: Scene, label: str, towns: list[Point], frame: Rect, size: float) -> None:
    """Amid those of its towns that are in sight. A country that is out of sight is not named."""
    visible = [town for town in towns if frame.nearest(town) == town]
    if label and visible:
        x, y = np.percentile(visible, (10, 90), axis=0).mean(axis=0)
        text = scene.text(label.upper(), 0.78 * size, width=max(8 * size, frame.width / 5))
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
