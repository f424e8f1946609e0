"""Places as people write them: coordinates, and short names of regions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from .text import fold

_DEGREES = r"([-−]?\d{1,3}(?:\.\d+)?)\s*°?\s*"  # "-33.85" or "33°"
_MINUTES = r"(?:(\d{1,2}(?:\.\d+)?)\s*['′]\s*)?"  # "51′"
_SECONDS = r"(?:(\d{1,2}(?:\.\d+)?)\s*[\"″]\s*)?"  # "30″"
_ANGLE = _DEGREES + _MINUTES + _SECONDS
# A latitude and a longitude have four groups each: degrees, minutes, seconds and a compass letter.
_COORDINATES = re.compile(rf"(?<![\w.]){_ANGLE}([NS])?\s*[,，/ ]\s*{_ANGLE}([EW]\b)?")
_TWO_DECIMALS = re.compile(r"\.\d\d")
_MINUS_SIGNS = "-−"
_SEARCHED_CHARS = 1000
_DECIMALS_KEPT = 5  # That is about a metre.
_SHORTEST_PARTIAL_NAME = 4
"""It is counted in UTF-8 bytes, so that two Chinese characters are enough."""
_SHORT_NAMES = (
    "USA=US, United States of America=US, America=US, UK=GB, Great Britain=GB, UAE=AE, DC=District of Columbia, "
    "AL=Alabama, AK=Alaska, AZ=Arizona, AR=Arkansas, CA=California, CO=Colorado, CT=Connecticut, "
    "DE=Delaware, FL=Florida, GA=Georgia, HI=Hawaii, ID=Idaho, IL=Illinois, IN=Indiana, IA=Iowa, KS=Kansas, "
    "KY=Kentucky, LA=Louisiana, ME=Maine, MD=Maryland, MA=Massachusetts, MI=Michigan, MN=Minnesota, MS=Mississippi, "
    "MO=Missouri, MT=Montana, NE=Nebraska, NV=Nevada, NH=New Hampshire, NJ=New Jersey, NM=New Mexico, NY=New York, "
    "NC=North Carolina, ND=North Dakota, OH=Ohio, OK=Oklahoma, OR=Oregon, PA=Pennsylvania, RI=Rhode Island, "
    "SC=South Carolina, SD=South Dakota, TN=Tennessee, TX=Texas, UT=Utah, VT=Vermont, VA=Virginia, WA=Washington, "
    "WV=West Virginia, WI=Wisconsin, WY=Wyoming, AB=Alberta, BC=British Columbia, ON=Ontario, QC=Quebec, "
    "NSW=New South Wales, QLD=Queensland, VIC=Victoria, WA=Western Australia"
)


@dataclass(frozen=True)
class Coordinates:
    latitude: float
    longitude: float
    written: str


class _WrittenAngle(NamedTuple):
    degrees: str
    minutes: str
    seconds: str
    compass: str

    def value(self) -> float:
        magnitude = float(self.degrees.lstrip(_MINUS_SIGNS))
        magnitude += float(self.minutes or 0) / 60
        magnitude += float(self.seconds or 0) / 3600
        is_negative = self.degrees[0] in _MINUS_SIGNS or self.compass in ("S", "W")
        return -magnitude if is_negative else magnitude


def find_coordinates(text: str) -> Coordinates | None:
    """Find coordinates such as "48.8606, 2.3376" or "33°51′S 151°13′E"."""
    for match in _COORDINATES.finditer(text[:_SEARCHED_CHARS]):
        groups = match.groups("")
        latitude = _WrittenAngle(*groups[:4])
        longitude = _WrittenAngle(*groups[4:])
        # Any two numbers match, so they count only with compass letters, or with two decimals or more.
        has_compass = latitude.compass and longitude.compass
        has_decimals = _TWO_DECIMALS.search(latitude.degrees) and _TWO_DECIMALS.search(longitude.degrees)
        is_in_range = abs(latitude.value()) <= 90 and abs(longitude.value()) <= 180
        if (has_compass or has_decimals) and is_in_range:
            return Coordinates(
                latitude=round(latitude.value(), _DECIMALS_KEPT),
                longitude=round(longitude.value(), _DECIMALS_KEPT),
                written=match[0].strip(),
            )
    return None


def names_one_of(written: str, regions: Iterable[str]) -> bool:
    """Say whether the written name means one of the regions.

    For example, "TX" names Texas and "Netherlands" names The Netherlands, but "US" does not name Russia.
    """
    name = _normalize(written)
    meanings = {name, *_expansions(name)}
    may_be_partial = len(name.encode()) >= _SHORTEST_PARTIAL_NAME
    for region in map(_normalize, regions):
        if meanings.intersection(region.split(", ")):
            return True
        if may_be_partial and name in region:
            return True
    return False


def _normalize(name: str) -> str:
    return fold(name).replace(".", "")


def _expansions(name: str) -> list[str]:
    """Return what a short name may mean: "wa" is both Washington and Western Australia."""
    pairs = [pair.split("=") for pair in _SHORT_NAMES.lower().split(", ")]
    return [meaning for short_name, meaning in pairs if short_name == name]
