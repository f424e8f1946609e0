"""Giving a map's places their true positions before it is drawn."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..exact.errors import ExactError
from .atlas import gazetteer
from .blocks.maps import Map, Place, Route
from .geometry import Point
from .numbers import read_position


@dataclass
class Located:
    map: Map
    faults: list[str] = field(default_factory=list)
    estimated: list[str] = field(default_factory=list)
    """These places are not towns, so they are drawn where the model said."""


def locate(spec: Map) -> Located:
    """Look up the map's places. One that cannot be found is left out, and so are the legs that lead to it."""
    places = []
    faults = []
    for place in spec.places:
        position = _position(place)
        if position is None:
            faults.append(_unknown_place_fault(place))
            continue
        latitude, longitude = position
        places.append(place.replace(at=f"{latitude}, {longitude}"))

    unknown_names = _names(spec.places) - _names(places)
    routes: list[Route] = []
    for route in spec.routes:
        routes += _known_parts(route, unknown_names)
    estimated = [place.name for place in places if not place.is_town]
    return Located(spec.replace(places=tuple(places), routes=tuple(routes)), faults, estimated)


def _position(place: Place) -> Point | None:
    estimate = _estimate(place.at)
    if place.is_town:
        return gazetteer.find_town(place.name, place.country, estimate)
    return estimate


def _unknown_place_fault(place: Place) -> str:
    where = f" in {place.country}" if place.country else ""
    remedy = "check its English name, its country and its position"
    return f'The place "{place.name}" is not known{where} and is not on the map: {remedy}.'


def _known_parts(route: Route, unknown_names: set[str]) -> list[Route]:
    """Cut the route at every unknown stop, and return the parts that still have a leg."""
    parts = []
    for is_unknown, run in itertools.groupby(route.stops, lambda name: name in unknown_names):
        stops = tuple(run)
        if not is_unknown and len(stops) > 1:
            parts.append(route.replace(stops=stops))
    return parts


def _names(places: Sequence[Place]) -> set[str]:
    """Return the names and the labels of these places. A route may use either."""
    return {place.name for place in places} | {place.label for place in places}


def _estimate(text: str) -> Point | None:
    try:
        return read_position(text)
    except ExactError:
        return None
