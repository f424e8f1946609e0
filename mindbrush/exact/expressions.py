"""A safe evaluator: it walks a parsed expression and knows only numbers, dates and a fixed list of functions."""

import ast
import datetime
import math
import re
import warnings
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from numpy.polynomial import Polynomial

from .errors import ExactError
from .functions import CONSTANTS, FUNCTIONS
from .operators import HIGHEST_DEGREE, OPERATORS

_MOST_CHARS = 300
_MOST_BITS = 1000

_SYMBOLS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "^": "**", "²": "**2", "³": "**3", "π": "pi"})
# A product is implied in "2x", "2(x + 1)" and "(x + 1)y", but not in "log10(x)" or "2e3".
_IMPLIED_PRODUCT = re.compile(r"((?<![\w.])\d+(?:\.\d+)?(?![eE][-+]?\d)|\))\s*(?=[a-zA-Z(])")
_STRING = re.compile(r"""("[^"]*"|'[^']*')""")
_PERCENT = re.compile(r"%(?!\s*[\w(])")  # No operand follows it, as in "15% + 3".
_SINGLE_EQUALS = re.compile(r"(?<![=<>!])=(?!=)")


def parse(text: str) -> ast.expr:
    """Parse Python's syntax, with ^ for powers, 2x for products and = for equations."""
    if len(text) > _MOST_CHARS:
        raise ExactError(f"an expression may have {_MOST_CHARS} characters")
    parts = _STRING.split(text.strip())
    # Every second part is a string in quotes, which stays as it is.
    parts[::2] = [_to_python(part) for part in parts[::2]]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse("".join(parts), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ExactError(f'"{text}" is not a valid expression') from None


def _to_python(text: str) -> str:
    if _PERCENT.search(text):
        raise ExactError("% is the remainder; write 15 percent as 15/100")
    text = text.translate(_SYMBOLS)
    text = _IMPLIED_PRODUCT.sub(r"\1*", text)
    return _SINGLE_EQUALS.sub("==", text)


def evaluate(node: ast.expr, names: Mapping[str, Any]) -> Any:
    """Compute a parsed expression.

    Fractions stay exact. No step can take long: lengths, sizes and degrees are bounded.
    """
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
            return _require_usable(Fraction(str(number)))
        case ast.Name(id=name):
            return _look_up(name, names)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand, names)
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return _value(operand, names)
        case ast.BinOp(left=left, op=operator, right=right) if type(operator) in OPERATORS:
            return _require_usable(_apply(operator, _value(left, names), _value(right, names)))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in FUNCTIONS:
            values = [_argument_value(argument, names) for argument in arguments]
            return _require_usable(FUNCTIONS[name](*values))
    raise ExactError(f'"{ast.unparse(node)}" is not allowed; the functions are {", ".join(FUNCTIONS)} and solve')


def _look_up(name: str, names: Mapping[str, Any]) -> Any:
    if name in names:
        return names[name]
    if name in CONSTANTS:
        return CONSTANTS[name]
    raise ExactError(f'"{name}" is not defined')


def _apply(operator: ast.operator, left: Any, right: Any) -> Any:
    operands = [left, right]
    # Polynomials and durations work with floats, but not with fractions.
    if any(isinstance(operand, Polynomial | datetime.timedelta) for operand in operands):
        operands = [float(operand) if isinstance(operand, Fraction) else operand for operand in operands]
    return OPERATORS[type(operator)](*operands)


def _argument_value(node: ast.expr, names: Mapping[str, Any]) -> Any:
    # Text is allowed only as an argument, so that no operator can repeat or format it.
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return _value(node, names)


def _require_usable(value: Any) -> Any:
    """Return the value, with an int as a fraction. Raise if its type is not allowed or it is too large."""
    if isinstance(value, int):
        value = Fraction(value)
    if not isinstance(value, Fraction | float | datetime.date | datetime.timedelta | Polynomial):
        raise ExactError("the result is not a real number or a date")
    if _is_too_large(value):
        raise ExactError("the number is too large")
    return value


def _is_too_large(value: Any) -> bool:
    if isinstance(value, Fraction):
        return max(value.numerator.bit_length(), value.denominator.bit_length()) > _MOST_BITS
    if isinstance(value, float):
        return not math.isfinite(value)
    if isinstance(value, Polynomial):
        return value.degree() > HIGHEST_DEGREE
    return False
