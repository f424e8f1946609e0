"""Writing a computed value for a reader."""

import datetime
from fractions import Fraction
from typing import Any

_LARGEST_SHOWN_DENOMINATOR = 999
_MOST_EXACT_DECIMALS = 6
_HOURS_PER_DAY = 24


def show(value: Any) -> str:
    """Write a value as it should appear in a sentence."""
    if isinstance(value, datetime.datetime):
        return f"{value:%H:%M} on {value:%A}, {value.date()} ({value.tzinfo})"
    if isinstance(value, datetime.date):
        return f"{value:%A}, {value}"
    if isinstance(value, datetime.timedelta):
        hours = value / datetime.timedelta(hours=1)
        if hours % _HOURS_PER_DAY == 0:
            return f"{show(hours / _HOURS_PER_DAY)} days"
        return f"{show(hours)} hours"
    if isinstance(value, Fraction) and (value.denominator == 1 or _is_better_as_fraction(value)):
        return str(value)
    return f"{float(value):.10g}"


def _is_better_as_fraction(value: Fraction) -> bool:
    """Say whether to write it as a fraction.

    A third is written as 1/3, since no short decimal is equal to it. A quarter is written as 0.25.
    """
    is_short_decimal = 10**_MOST_EXACT_DECIMALS % value.denominator == 0
    return value.denominator <= _LARGEST_SHOWN_DENOMINATOR and not is_short_decimal
