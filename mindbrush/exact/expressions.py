"""A safe evaluator: it walks a parsed expression and knows only numbers, dates and the functions below."""

import ast
import datetime
import math
import operator
import re
import warnings
import zoneinfo
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from numpy.polynomial import Polynomial

_LONGEST = 300
_MOST_BITS = 1000
_HIGHEST_DEGREE = 10


class ExactError(ValueError):
    """A calculation or a layout cannot be used. The message is shown to the model, so that it can do better."""


def _bounded(function: Callable[..., int]) -> Callable[..., int]:
    def call(*numbers: Any) -> int:
        if any(number != int(number) or abs(number) > 10**6 for number in numbers):
            raise ExactError("that function takes whole numbers up to a million")
        if function in (math.factorial, math.comb, math.perm) and numbers[0] > 1000:
            raise ExactError("the number is too large")
        return function(*map(int, numbers))

    return call


def _periodic(function: Callable[[float], float]) -> Callable[[Any], float]:
    """sin(pi) is 0, not the error of pi."""
    return lambda angle: 0.0 if abs(function(angle)) < 1e-14 * abs(angle) else function(angle)


def _whole(function: Callable[[Any], int]) -> Callable[[Any], int]:
    """log(1000, 10) is 3, though it is computed as a hair less."""
    return lambda value: (
        round(value)
        if isinstance(value, float) and math.isclose(value, round(value), rel_tol=1e-13)
        else function(value)
    )


def _time(text: str, zone: str = "") -> datetime.datetime:
    time = datetime.datetime.fromisoformat(text.replace("Z", "+00:00"))
    if time.tzinfo is None:
        return time.replace(tzinfo=_zone(zone or "UTC"))
    return time.astimezone(_zone(zone)) if zone else time


def _round(number: Any, digits: Any = 0) -> Fraction:
    """Half away from zero, as taught at school."""
    if abs(digits) > 20:
        raise ExactError("round takes at most 20 digits")
    scale = Fraction(10) ** int(digits)
    return math.floor(abs(Fraction(number)) * scale + Fraction(1, 2)) / scale * (-1 if number < 0 else 1)


def _zone(name: str) -> datetime.tzinfo:
    if offset := re.fullmatch(r"(?:UTC|GMT)([+-])(\d\d?)(?::(\d\d))?", name):
        sign = -1 if offset[1] == "-" else 1
        return datetime.timezone(sign * datetime.timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    if name not in zoneinfo.available_timezones():  # also keeps the name from being read as a path
        raise ExactError(f'there is no time zone "{name}"; use a name such as "Asia/Tokyo"')
    return zoneinfo.ZoneInfo(name)


def _add_months(day: Any, count: Any) -> Any:
    from dateutil.relativedelta import relativedelta

    return day + relativedelta(months=int(count))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in "sqrt exp log log10 log2 asin acos atan atan2".split()},
    **{name: _periodic(getattr(math, name)) for name in ("sin", "cos", "tan")},
    **{name: _whole(getattr(math, name)) for name in ("floor", "ceil")},
    **{name: getattr(math, name) for name in "degrees radians hypot".split()},
    **{name: _bounded(getattr(math, name)) for name in "factorial comb perm gcd lcm".split()},
    "ln": math.log,
    "abs": abs,
    "min": min,
    "max": max,
    "round": _round,
    "date": datetime.date.fromisoformat,
    "time": _time,
    "in_zone": lambda time, zone: time.astimezone(_zone(zone)),
    "days": lambda count: datetime.timedelta(days=float(count)),
    "hours": lambda count: datetime.timedelta(hours=float(count)),
    "minutes": lambda count: datetime.timedelta(minutes=float(count)),
    "add_months": _add_months,
}
CONSTANTS = {"pi": math.pi, "e": math.e}

_SYMBOLS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "^": "**", "²": "**2", "³": "**3", "π": "pi"})
# Between 2 and x, 2 and (, or ) and anything; not in names such as log10 or numbers such as 2e3.
_IMPLIED_PRODUCT = re.compile(r"((?<![\w.])\d+(?:\.\d+)?(?![eE][-+]?\d)|\))\s*(?=[a-zA-Z(])")


def parse(text: str) -> ast.expr:
    """Python's syntax, with ^ for powers, 2x for products and = for equations."""
    if len(text) > _LONGEST:
        raise ExactError(f"an expression may have {_LONGEST} characters")
    parts = re.split(r"""("[^"]*"|'[^']*')""", text.strip())
    if any(re.search(r"%(?!\s*[\w(])", part) for part in parts[::2]):
        raise ExactError("% is the remainder; write 15 percent as 15/100")
    parts[::2] = [
        re.sub(r"(?<![=<>!])=(?!=)", "==", _IMPLIED_PRODUCT.sub(r"\1*", part.translate(_SYMBOLS)))
        for part in parts[::2]
    ]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse("".join(parts), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ExactError(f'"{text}" is not a valid expression') from None


def evaluate(node: ast.expr, names: Mapping[str, Any]) -> Any:
    """Fractions stay exact. No step can take long: lengths, sizes and degrees are bounded."""
    try:
        return _value(node, names)
    except ExactError:
        raise
    except ZeroDivisionError:
        raise ExactError("it divides by zero") from None
    except (ArithmeticError, ValueError, TypeError, AttributeError, IndexError, RecursionError) as error:
        raise ExactError(f"it cannot be computed ({error})") from None


def _value(node: ast.expr, names: Mapping[str, Any]) -> Any:
    match node:
        case ast.Constant(value=int() | float() as number):
            return _checked(Fraction(str(number)))
        case ast.Name(id=name):
            if name not in names and name not in CONSTANTS:
                raise ExactError(f'"{name}" is not defined')
            return names.get(name, CONSTANTS.get(name))
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return -_value(operand, names) if isinstance(sign, ast.USub) else _value(operand, names)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            operands = [_value(left, names), _value(right, names)]
            if any(isinstance(operand, Polynomial | datetime.timedelta) for operand in operands):
                operands = [float(operand) if isinstance(operand, Fraction) else operand for operand in operands]
            return _checked(_OPERATORS[type(op)](*operands))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in FUNCTIONS:
            # Text is allowed only here, so that no operator can repeat or format it.
            values = (
                item.value if isinstance(item, ast.Constant) and isinstance(item.value, str) else _value(item, names)
                for item in arguments
            )
            return _checked(FUNCTIONS[name](*values))
    raise ExactError(f'"{ast.unparse(node)}" is not allowed; the functions are {", ".join(FUNCTIONS)} and solve')


def _checked(value: Any) -> Any:
    value = Fraction(value) if isinstance(value, int) else value
    if not isinstance(value, Fraction | float | datetime.date | datetime.timedelta | Polynomial):
        raise ExactError("the result is not a real number or a date")
    if (
        (isinstance(value, Fraction) and max(value.numerator.bit_length(), value.denominator.bit_length()) > _MOST_BITS)
        or (isinstance(value, float) and not math.isfinite(value))
        or (isinstance(value, Polynomial) and value.degree() > _HIGHEST_DEGREE)
    ):
        raise ExactError("the number is too large")
    return value


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, Polynomial):
        if exponent != int(exponent) or not 0 <= exponent <= _HIGHEST_DEGREE:
            raise ExactError("it is not a polynomial")
        return base ** int(exponent)
    if base < 0 and isinstance(exponent, Fraction) and exponent.denominator > 1 and exponent.denominator % 2:
        return (-1) ** (exponent.numerator % 2) * float(-base) ** float(exponent)  # an odd root
    return base**exponent if abs(exponent) <= _MOST_BITS else float(base) ** float(exponent)


def _elapsed(apply: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Sums of times go through UTC, since Python's ignore a change of the clocks."""

    def call(left: Any, right: Any) -> Any:
        if datetime.date in (type(left), type(right)) and any(getattr(side, "seconds", 0) for side in (left, right)):
            raise ExactError("a date has no time of day; use time()")
        zones = [side.tzinfo for side in (left, right) if isinstance(side, datetime.datetime)]
        result = apply(
            *(
                side.astimezone(datetime.timezone.utc) if isinstance(side, datetime.datetime) else side
                for side in (left, right)
            )
        )
        if isinstance(result, float) and abs(result) < 1e-14 * abs(left):  # all that is left is rounding
            return 0.0
        return result.astimezone(zones[0]) if isinstance(result, datetime.datetime) else result

    return call


def _plain(apply: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def call(left: Any, right: Any) -> Any:
        if isinstance(left, Polynomial) or isinstance(right, Polynomial):  # numpy would divide the polynomials
            raise ExactError("it is not a polynomial")
        return apply(left, right)

    return call


_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: _elapsed(operator.add),
    ast.Sub: _elapsed(operator.sub),
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: _plain(operator.floordiv),
    ast.Mod: _plain(operator.mod),
    ast.Pow: _power,
}


def show(value: Any) -> str:
    """A value as it should stand in a sentence."""
    if isinstance(value, datetime.datetime):
        return f"{value:%H:%M} on {value:%A}, {value.date()} ({value.tzinfo})"
    if isinstance(value, datetime.date):
        return f"{value:%A}, {value}"
    if isinstance(value, datetime.timedelta):
        hours = value / datetime.timedelta(hours=1)
        return f"{show(hours)} hours" if hours % 24 else f"{show(hours / 24)} days"
    if isinstance(value, Fraction) and value.denominator == 1:
        return str(value)
    if isinstance(value, Fraction) and value.denominator < 1000 and 10**6 % value.denominator:
        return str(value)  # a third, which no decimal is
    return f"{float(value):.10g}"
