"""A map with real coastlines, marked places, and routes with their computed distances."""

import itertools
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from geographiclib.geodesic import Geodesic
from pydantic import Field

from ..atlas import coastlines, gazetteer
from ..atlas.projection import Projection
from ..colours import DARK, WHITE
from ..errors import LayoutError, NoRoomError
from ..fields import Name, Numbers, Spec, Words
from ..geometry import Point, Rect, direction
from ..numbers import read_position, written
from ..scene import Scene
from .base import Block, BlockType
from .parts.base_map import COAST_COLOUR, LAND_COLOUR, METRES_PER_UNIT, draw_land, draw_scale_bar, write_country_name

_ROUTE_COLOURS = ("#c23b4b", "#1f6aa5", "#1d7d72", "#7a5ba6")
_POINTS_PER_LEG = 33
_SAME_SPOT = 1  # A leg ends at a dot if it comes nearer to it than this.
_SHORT_DISTANCE = 10  # A distance of fewer kilometres or miles than this is written with a decimal.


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


def draw(spec: Map, scene: Scene, box: Rect, text_size: float) -> Rect:
    shorter_side = min(box.width, box.height)
    least_side = 8 * text_size
    if shorter_side < least_side:
        raise NoRoomError
    legs = _legs(spec)
    usual_margin = 3.5 * text_size
    widest_margin = 0.15 * shorter_side
    projection = Projection(_positions_to_show(spec, legs), box, margin=min(usual_margin, widest_margin))
    frame = projection.frame
    outlines = coastlines.outlines(projection)
    uses_miles = any(route.distances == "miles" for route in spec.routes)

    draw_land(scene, projection, outlines)
    label_margin = 0.3 * text_size
    with scene.keeping_to(frame.inset(label_margin)):
        draw_scale_bar(scene, projection, text_size, unit="miles" if uses_miles else "km")
        _draw_routes_and_places(spec, legs, scene, projection, text_size)
        for country in spec.countries:
            name = country.label or gazetteer.country_name(country.code)
            write_country_name(scene, projection, outlines, text_size, country.code, name)
    scene.rectangle(frame, stroke=COAST_COLOUR, width=1.5)
    return frame


def _positions_to_show(spec: Map, legs: list[_Leg]) -> list[Point]:
    positions = [read_position(place.at) for place in spec.places]
    for leg in legs:
        positions += leg.positions
    if len(spec.places) < 2:  # The countries are then what the map is about.
        for country in spec.countries:
            positions += gazetteer.towns_of(country.code)
    return positions


def _legs(spec: Map) -> list[_Leg]:
    legs = []
    for route, colour in zip(spec.routes, itertools.cycle(_ROUTE_COLOURS)):
        stops = [_position_of_stop(spec, name) for name in route.stops]
        for start, end in itertools.pairwise(stops):
            positions, metres = _shortest_way(start, end)
            legs.append(_Leg(positions, _written_distance(metres, route.distances), colour))
    return legs


def _shortest_way(start: Point, end: Point) -> tuple[list[Point], float]:
    """Return the latitudes and longitudes along the way, and its length in metres."""
    geodesic = Geodesic.WGS84.InverseLine(*start, *end)
    length = geodesic.s13  # This is GeographicLib's name for the length.
    samples = [geodesic.Position(metres) for metres in np.linspace(0, length, _POINTS_PER_LEG)]
    return [(sample["lat2"], sample["lon2"]) for sample in samples], length


def _position_of_stop(spec: Map, name: str) -> Point:
    """Return the position of the place with this label, or else with this name."""
    places = [place for place in spec.places if place.label == name]
    if not places:
        places = [place for place in spec.places if place.name == name]
    positions = {read_position(place.at) for place in places}
    if not positions:
        raise LayoutError(f'the route stops at "{name}", which is not the name of one of the places')
    if len(positions) > 1:
        raise LayoutError(f'several places are called "{name}"; give each its own label, and use that in the route')
    return positions.pop()


def _written_distance(metres: float, unit: str) -> str:
    if unit == "none":
        return ""
    length = metres / METRES_PER_UNIT[unit]
    decimals = 1 if length < _SHORT_DISTANCE else 0
    return f"{written(round(length, decimals))} {unit}"


def _draw_routes_and_places(
    spec: Map, legs: list[_Leg], scene: Scene, projection: Projection, text_size: float
) -> None:
    """Draw the routes and the places.

    The names of places are written before the distances, so that they get the best spots.
    """
    lines = [projection.points(leg.positions) for leg in legs]
    for leg, line in zip(legs, lines, strict=True):
        scene.line(line, colour=WHITE, width=text_size / 3.4, clip=projection.frame)
        scene.line(line, colour=leg.colour, width=text_size / 6, clip=projection.frame)
        scene.keep_labels_off(line)
    _draw_places(spec, scene, projection, lines, text_size)
    for leg, line in zip(legs, lines, strict=True):
        _write_distance(scene, leg, line, text_size)


def _draw_places(spec: Map, scene: Scene, projection: Projection, lines: list[list[Point]], text_size: float) -> None:
    labelled_positions = [(place.label or place.name, read_position(place.at)) for place in spec.places]
    without_repeats = list(dict.fromkeys(labelled_positions))
    labels = [label for label, _ in without_repeats]
    dots = projection.points([position for _, position in without_repeats])
    for dot in dots:
        scene.circle(dot, radius=0.26 * text_size, fill=WHITE, stroke=DARK, width=text_size / 8)
        clear_side = 0.4 * text_size
        scene.keep_labels_off(Rect.at(dot, clear_side, clear_side).corners)
    least_label_width = 9 * text_size
    label_width = max(least_label_width, scene.bounds.width / 4)
    for label, dot in zip(labels, dots, strict=True):
        text = scene.text(label, text_size, bold=True, width=label_width)
        scene.put_near(text, dot, _away_from_routes(dot, lines), gap=0.45 * text_size, colour=DARK, halo=LAND_COLOUR)


def _away_from_routes(dot: Point, lines: list[list[Point]]) -> float:
    """Return the direction that the routes at this dot leave free. Without routes, it is to the right."""
    angles = []
    for line in lines:
        if math.dist(line[0], dot) < _SAME_SPOT:
            angles.append(direction(line[1], line[0]))
        if math.dist(line[-1], dot) < _SAME_SPOT:
            angles.append(direction(line[-2], line[-1]))
    across = sum(math.cos(angle) for angle in angles)
    down = sum(math.sin(angle) for angle in angles)
    return math.atan2(down, across)


def _write_distance(scene: Scene, leg: _Leg, line: list[Point], text_size: float) -> None:
    """Write the distance above the middle of the leg."""
    if not leg.distance:
        return
    middle_index = len(line) // 2
    sideways = direction(line[middle_index - 1], line[middle_index + 1]) + math.pi / 2
    upward = sideways if math.sin(sideways) < 0 else sideways + math.pi
    distance_size = 0.88 * text_size
    text = scene.text(leg.distance, distance_size, bold=True)
    scene.put_near(text, line[middle_index], upward, gap=0.25 * text_size, colour=leg.colour, halo=LAND_COLOUR)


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
