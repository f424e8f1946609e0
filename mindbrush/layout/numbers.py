"""The numbers of a layout. Each may be an expression, which the calculator works out."""

import datetime

from ..exact.calculator import Calculator
from .errors import LayoutError
from .geometry import Point, Rect

BOX_SCALE = 1000
"""Boxes and points are given in thousandths of the canvas's width and height."""

_MARGIN = 45
_LEAST_GROUPED = 10_000  # Smaller numbers are written without spaces.
_NARROW_SPACE = "\u202f"


def calculator() -> Calculator:
    """Return a calculator that knows no date, so that a layout is drawn alike on every day."""
    return Calculator(datetime.date.min)


def read_numbers(text: str, count: int) -> list[float]:
    return calculator().numbers(text, count)


def read_number(text: str) -> float:
    return read_numbers(text, 1)[0]


def read_position(text: str) -> Point:
    """Read a latitude and a longitude."""
    latitude, longitude = read_numbers(text, 2)
    if abs(latitude) > 90 or abs(longitude) > 180:
        raise LayoutError(f'"{text}" is no latitude and longitude')
    return latitude, longitude


def read_box(text: str, canvas: Rect) -> Rect:
    """Read a box in thousandths of the canvas. An empty text means all of the canvas inside a margin."""
    if not text:
        widest_margin = min(canvas.width, canvas.height) / 10
        return canvas.inset(min(_MARGIN, widest_margin))
    left, top, right, bottom = read_numbers(text, 4)
    if not (_is_valid_range(left, right) and _is_valid_range(top, bottom)):
        raise LayoutError(f'the box "{text}" must be left, top, right, bottom, each from 0 to {BOX_SCALE}')
    return canvas.part(left / BOX_SCALE, top / BOX_SCALE, right / BOX_SCALE, bottom / BOX_SCALE)


def _is_valid_range(start: float, end: float) -> bool:
    """Return whether this side of a box lies on the canvas, and is at least one unit long."""
    return start >= 0 and start <= end - 1 and end <= BOX_SCALE


def written(value: float) -> str:
    """Format a number with a true minus sign. Digits are grouped by narrow spaces, which suit every language."""
    rounded = float(f"{value:.10g}") + 0.0  # Adding zero turns -0.0 into 0.0.
    if abs(rounded) >= _LEAST_GROUPED:
        text = f"{rounded:,.15g}".replace(",", _NARROW_SPACE)
    else:
        text = f"{rounded:.10g}"
    if text.startswith("-"):
        return "−" + text.removeprefix("-")
    return text
