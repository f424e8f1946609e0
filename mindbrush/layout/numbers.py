"""The numbers of a layout. Each may be an expression, which the calculator works out."""

import datetime
import re

from ..exact.calculator import Calculator
from .errors import LayoutError
from .geometry import Rect

_MARGIN = 45
_NARROW_SPACE = "\u202f"


def calculator() -> Calculator:
    """It knows no date, so that a layout is drawn alike on every day."""
    return Calculator(datetime.date.min)


def read_numbers(text: str, count: int) -> list[float]:
    return calculator().numbers(text, count)


def read_number(text: str) -> float:
    return read_numbers(text, 1)[0]


def read_box(text: str, canvas: Rect) -> Rect:
    """From thousandths of the canvas. An empty text means all of it inside a margin."""
    if not text:
        return canvas.inset(min(_MARGIN, canvas.width / 10, canvas.height / 10))
    left, top, right, bottom = read_numbers(text, 4)
    if not (0 <= left <= right - 1 <= 999 and 0 <= top <= bottom - 1 <= 999):
        raise LayoutError(f'the box "{text}" must be left, top, right, bottom, each from 0 to 1000')
    return canvas.part(left / 1000, top / 1000, right / 1000, bottom / 1000)


def written(value: float) -> str:
    """With a true minus sign. Long numbers are grouped by narrow spaces, which mean the same in every language."""
    rounded = float(f"{value:.10g}") + 0.0
    if abs(rounded) >= 10_000:
        text = f"{rounded:,.15g}".replace(",", _NARROW_SPACE)
    else:
        text = f"{rounded:.10g}"
    return re.sub("^-", "−", text)
