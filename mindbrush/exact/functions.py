"""The functions and constants that an expression may use."""

import datetime
import math
import re
import zoneinfo
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from .errors import ExactError

_LARGEST_WHOLE_ARGUMENT = 10**6
_LARGEST_FACTORIAL = 1000
_MOST_ROUNDING_DIGITS = 20
_TRIGONOMETRY_ERROR = 1e-14  # This is a share of the angle, since the rounding error grows with the angle.
_FLOAT_TOLERANCE = 1e-13  # A computed number this near to a whole number, or to a half, is taken to be it.
_UTC_OFFSET = re.compile(r"(?:UTC|GMT)(?P<sign>[+-])(?P<hours>\d\d?)(?::(?P<minutes>\d\d))?")  # "UTC+5:30"


def _with_bounded_integers(
    function: Callable[..., int], largest_first: int = _LARGEST_WHOLE_ARGUMENT
) -> Callable[..., int]:
    def call(*numbers: Any) -> int:
        if any(number != int(number) or abs(number) > _LARGEST_WHOLE_ARGUMENT for number in numbers):
            raise ExactError("that function takes whole numbers up to a million")
        if numbers and numbers[0] > largest_first:
            raise ExactError("the number is too large")
        return function(*map(int, numbers))

    return call


def _with_exact_zeros(function: Callable[[float], float]) -> Callable[[Any], float]:
    """Make sin(pi) 0, rather than the rounding error of pi."""

    def call(angle: Any) -> float:
        result = function(angle)
        is_rounding_error = abs(result) < _TRIGONOMETRY_ERROR * abs(angle)
        return 0.0 if is_rounding_error else result

    return call


def _tan(angle: Any) -> float:
    if _with_exact_zeros(math.cos)(angle) == 0:
        raise ExactError("the tangent of a right angle is not defined")
    return _with_exact_zeros(math.tan)(angle)


def _ignoring_rounding_errors(function: Callable[[Any], int]) -> Callable[[Any], int]:
    """Make floor(log(1000, 10)) 3, though the logarithm is computed as slightly less."""

    def call(value: Any) -> int:
        if isinstance(value, float) and math.isclose(value, round(value), rel_tol=_FLOAT_TOLERANCE):
            return round(value)
        return function(value)

    return call


def _round(number: Any, digits: Any = 0) -> Fraction:
    """Round a half away from zero, as taught at school."""
    if abs(digits) > _MOST_ROUNDING_DIGITS:
        raise ExactError(f"round takes at most {_MOST_ROUNDING_DIGITS} digits")
    scale = Fraction(10) ** int(digits)
    scaled = abs(Fraction(number)) * scale
    if isinstance(number, float) and math.isclose(scaled % 1, 0.5, rel_tol=_FLOAT_TOLERANCE):
        scaled = math.floor(scaled) + Fraction(1, 2)  # For example, sin(pi/6) is computed as slightly less than 0.5.
    rounded = math.floor(scaled + Fraction(1, 2)) / scale
    return -rounded if number < 0 else rounded


def _read_time(text: str, zone: str = "") -> datetime.datetime:
    """Read a date and time. One without an offset is taken to be in the zone, and one with an offset is converted."""
    time = datetime.datetime.fromisoformat(text.replace("Z", "+00:00"))
    if time.tzinfo is None:
        return time.replace(tzinfo=_zone(zone or "UTC"))
    return time.astimezone(_zone(zone)) if zone else time


def _zone(name: str) -> datetime.tzinfo:
    if found := _UTC_OFFSET.fullmatch(name):
        offset = datetime.timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        return datetime.timezone(-offset if found["sign"] == "-" else offset)
    if name not in zoneinfo.available_timezones():  # This also keeps the name from being read as a path.
        raise ExactError(f'there is no time zone "{name}"; use a name such as "Asia/Tokyo"')
    return zoneinfo.ZoneInfo(name)


def _add_months(day: Any, count: Any) -> Any:
    from dateutil.relativedelta import relativedelta

    return day + relativedelta(months=int(count))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sqrt": math.sqrt,
    "exp": math.exp,
    "log": math.log,
    "log10": math.log10,
    "log2": math.log2,
    "asin": math.asin,
    "acos": math.acos,
    "atan": math.atan,
    "atan2": math.atan2,
    "sin": _with_exact_zeros(math.sin),
    "cos": _with_exact_zeros(math.cos),
    "tan": _tan,
    "floor": _ignoring_rounding_errors(math.floor),
    "ceil": _ignoring_rounding_errors(math.ceil),
    "degrees": math.degrees,
    "radians": math.radians,
    "hypot": math.hypot,
    "factorial": _with_bounded_integers(math.factorial, largest_first=_LARGEST_FACTORIAL),
    "comb": _with_bounded_integers(math.comb, largest_first=_LARGEST_FACTORIAL),
    "perm": _with_bounded_integers(math.perm, largest_first=_LARGEST_FACTORIAL),
    "gcd": _with_bounded_integers(math.gcd),
    "lcm": _with_bounded_integers(math.lcm),
    "ln": math.log,
    "abs": abs,
    "min": min,
    "max": max,
    "round": _round,
    "date": datetime.date.fromisoformat,
    "time": _read_time,
    "in_zone": lambda time, zone: time.astimezone(_zone(zone)),
    "days": lambda count: datetime.timedelta(days=float(count)),
    "hours": lambda count: datetime.timedelta(hours=float(count)),
    "minutes": lambda count: datetime.timedelta(minutes=float(count)),
    "add_months": _add_months,
}
CONSTANTS = {"pi": math.pi, "e": math.e}
