"""The operators that an expression may use, on numbers, dates and polynomials."""

import ast
import datetime
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from numpy.polynomial import Polynomial

from .errors import ExactError

HIGHEST_DEGREE = 10
_LARGEST_EXACT_EXPONENT = 1000
_ROUNDING_ERROR = 1e-14  # A sum that is this small, relative to its first operand, is taken as zero.

_Operator = Callable[[Any, Any], Any]


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, Polynomial):
        if exponent != int(exponent) or not 0 <= exponent <= HIGHEST_DEGREE:
            raise ExactError("it is not a polynomial")
        return base ** int(exponent)
    if base < 0 and _is_odd_root(exponent):  # Python would give a complex number for (-8)^(1/3).
        magnitude = float(-base) ** float(exponent)
        return magnitude if exponent.numerator % 2 == 0 else -magnitude
    if abs(exponent) <= _LARGEST_EXACT_EXPONENT:
        return base**exponent
    return float(base) ** float(exponent)


def _is_odd_root(exponent: Any) -> bool:
    return isinstance(exponent, Fraction) and exponent.denominator > 1 and exponent.denominator % 2 == 1


def _with_date_rules(apply: _Operator) -> _Operator:
    """Wrap + or -. Times go through UTC, since Python's own sums ignore daylight saving time."""

    def call(left: Any, right: Any) -> Any:
        operands = (left, right)
        has_plain_date = any(type(operand) is datetime.date for operand in operands)
        has_part_of_a_day = any(getattr(operand, "seconds", 0) for operand in operands)
        if has_plain_date and has_part_of_a_day:
            raise ExactError("a date has no time of day; use time()")
        result = apply(_in_utc(left), _in_utc(right))
        if isinstance(result, float) and abs(result) < _ROUNDING_ERROR * abs(left):
            return 0.0
        if isinstance(result, datetime.datetime):
            time = left if isinstance(left, datetime.datetime) else right
            return result.astimezone(time.tzinfo)
        return result

    return call


def _in_utc(value: Any) -> Any:
    if isinstance(value, datetime.datetime):
        return value.astimezone(datetime.timezone.utc)
    return value


def _without_polynomials(apply: _Operator) -> _Operator:
    """Wrap an operator so that it refuses polynomials.

    With // and %, numpy would do polynomial division, which is not what the equation means.
    """

    def call(left: Any, right: Any) -> Any:
        if isinstance(left, Polynomial) or isinstance(right, Polynomial):
            raise ExactError("it is not a polynomial")
        return apply(left, right)

    return call


OPERATORS: dict[type, _Operator] = {
    ast.Add: _with_date_rules(operator.add),
    ast.Sub: _with_date_rules(operator.sub),
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: _without_polynomials(operator.floordiv),
    ast.Mod: _without_polynomials(operator.mod),
    ast.Pow: _power,
}
