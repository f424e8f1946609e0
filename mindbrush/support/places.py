"""Places as people write them: coordinates, and short names of regions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from .text import fold

_ANGLE = r"([-−]?\d{1,3}(?:\.\d+)?)\s*°?\s*(?:(\d{1,2}(?:\.\d+)?)\s*['′]\s*)?(?:(\d{1,2}(?:\.\d+)?)\s*[\"″]\s*)?"
_PAIR = re.compile(rf"(?<![\w.]){_ANGLE}([NS])?\s*[,，/ ]\s*{_ANGLE}([EW]\b)?")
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


def names_one_of(written: str, regions: Iterable[str]) -> bool:
    """So "TX" names Texas and "Netherlands" names The Netherlands, but "US" does not name Russia."""
    part, *known = (fold(name).replace(".", "") for name in (written, *regions))
    pairs = (pair.split("=") for pair in _SHORT_NAMES.lower().split(", "))
    meant = {part, *(name for short, name in pairs if short == part)}
    long_enough = len(part.encode()) > 3
    return any(meant.intersection(region.split(", ")) or (long_enough and part in region) for region in known)
