"""Round numbers for an axis."""

import math

_TOLERANCE = 1e-9  # A value that misses a round number only by a rounding error counts as that number.


def round_step(span: float, most_parts: float, *, whole: bool = False) -> float:
    """Return the smallest step of 1, 2 or 5 times a power of ten that cuts the span into at most this many parts."""
    exact_step = span / max(most_parts, 1)
    power = 10.0 ** math.floor(math.log10(exact_step))
    candidates = [power * factor for factor in (1, 2, 5, 10)]
    step = min(candidate for candidate in candidates if candidate >= exact_step * (1 - _TOLERANCE))
    return max(step, 1) if whole else step


def round_ticks(low: float, high: float, most_parts: float, *, whole: bool = False) -> list[float]:
    """Return round numbers that lie within the range."""
    step = round_step(high - low, most_parts, whole=whole)
    first = math.ceil(low / step - _TOLERANCE)
    last = math.floor(high / step + _TOLERANCE)
    return [number * step for number in range(first, last + 1)]


def covering_ticks(low: float, high: float, most_parts: float, *, whole: bool = False) -> list[float]:
    """Return at least two round numbers. The first and the last enclose the range."""
    span = high - low if high != low else 1
    step = round_step(span, most_parts, whole=whole)
    first = math.floor(low / step + _TOLERANCE)
    last = max(math.ceil(high / step - _TOLERANCE), first + 1)
    return [number * step for number in range(first, last + 1)]
