"""Arithmetic that several parts of the engine need."""

from typing import TypeVar

Number = TypeVar("Number", int, float)


def clamp(value: Number, low: Number, high: Number) -> Number:
    """Return the value, kept between the limits. If they cross, the high one wins."""
    return min(max(value, low), high)
