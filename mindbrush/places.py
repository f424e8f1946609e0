"""Coordinates in a text."""

import re
from dataclasses import dataclass

_ANGLE = r"([-−]?\d{1,3}(?:\.\d+)?)\s*°?\s*(?:(\d{1,2}(?:\.\d+)?)\s*['′]\s*)?(?:(\d{1,2}(?:\.\d+)?)\s*[\"″]\s*)?"
_PAIR = re.compile(rf"(?<![\w.]){_ANGLE}([NS])?\s*[,，/ ]\s*{_ANGLE}([EW]\b)?")


@dataclass(frozen=True)
class Point:
    latitude: float
    longitude: float
    written: str


def find_point(text: str) -> Point | None:
    """Such as "48.8606, 2.3376" or 33°51′S 151°13′E. Without compass letters, both need two decimals or more."""
    for pair in _PAIR.finditer(text[:1000]):
        parts = pair.groups("")
        latitude, longitude = _degrees(*parts[:4]), _degrees(*parts[4:])
        certain = (parts[3] and parts[7]) or all(re.search(r"\.\d\d", parts[index]) for index in (0, 4))
        if certain and abs(latitude) <= 90 and abs(longitude) <= 180:
            return Point(round(latitude, 5), round(longitude, 5), pair[0].strip())
    return None


def _degrees(whole: str, minutes: str, seconds: str, compass: str) -> float:
    size = float(whole.lstrip("-−")) + float(minutes or 0) / 60 + float(seconds or 0) / 3600
    return -size if whole[0] in "-−" or compass in ("S", "W") else size
