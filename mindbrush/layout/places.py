"""Giving a map's places their true positions before it is drawn."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..exact.errors import ExactError
from .atlas import gazetteer
from .blocks.maps import Map, Place, Route
from .geometry import Point
from .numbers import read_numbers


@dataclass
class Located:
    map: Map
    faults: list[str] = field(default_factory=list)
    estimated: list[str] = field(default_factory=list)
    """The places that are no towns, and so stand where the model said."""


def locate(spec: Map) -> Located:
    """A place that cannot be found is left out, and so are the legs that lead to it."""
    result = Located(spec)
    places = []
    for place in spec.places:
        estimate = _estimate(place.at)
        position = gazetteer.find_town(place.name, place.country, estimate) if place.is_town else estimate
        if position is None:
            where = f" in {place.country}" if place.country else ""
            remedy = "check its English name, its country and its position"
            result.faults.append(f'The place "{place.name}" is not known{where} and is not on the map: {remedy}.')
            continue
        places.append(place.replace(at=f"{position[0]}, {position[1]}"))
        if not place.is_town:
            result.estimated.append(place.name)

    lost = _names(spec.places) - _names(places)
    routes: list[Route] = []
    for route in spec.routes:
        for is_lost, run in itertools.groupby(route.stops, lambda name: name in lost):
            stops = tuple(run)
            if not is_lost and len(stops) > 1:
                routes.append(route.replace(stops=stops))
    result.map = spec.replace(places=tuple(places), routes=tuple(routes))
    return result


def _names(places: Sequence[Place]) -> set[str]:
    """Return all that a route may call these places."""
    return {place.name for place in places} | {place.label for place in places}


def _estimate(text: str) -> Point | None:
    try:
        latitude, longitude = read_numbers(text, 2)
    except ExactError:
        return None
    return (latitude, longitude) if abs(latitude) <= 90 and abs(longitude) <= 180 else None
