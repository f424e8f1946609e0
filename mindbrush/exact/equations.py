"""Solving equations numerically, with a fixed amount of work."""

import ast
import contextlib
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial

from .expressions import CONSTANTS, FUNCTIONS, ExactError, evaluate

SCAN = 100
"""An equation that is no polynomial is searched from minus this to plus this."""
_MOST_SOLUTIONS = 10
_MOST_UNKNOWNS = 6


def solve(equations: Sequence[ast.expr], names: Mapping[str, Any]) -> tuple[dict[str, list[Any]], bool]:
    """The real values of each unknown, and whether they are known to be all there are."""
    sides = []
    for equation in equations:
        match equation:
            case ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]):
                sides.append(ast.BinOp(left, ast.Sub(), right))
            case ast.Name():  # solve(..., x)
                pass
            case _:
                raise ExactError("solve takes equations, as in solve(2x + 1 = 7)")
    unknowns = unknowns_of(sides, names)
    if not 0 < len(unknowns) == len(sides) <= _MOST_UNKNOWNS:
        raise ExactError(
            f"solve needs as many equations as unknowns, at most {_MOST_UNKNOWNS}; it has the unknowns {unknowns}"
        )
    if len(unknowns) > 1:
        return _linear_system(sides, unknowns, names), True
    (side,), (unknown,) = sides, unknowns
    with contextlib.suppress(ExactError), np.errstate(all="ignore"):
        polynomial = evaluate(side, {**names, unknown: Polynomial([0.0, 1.0])})
        if isinstance(polynomial, Polynomial) and np.isfinite(polynomial.coef).all() and polynomial.coef.any():
            return {unknown: _roots(polynomial.trim())}, True
    return {unknown: _scan(lambda x: evaluate(side, {**names, unknown: x}))}, False


def unknowns_of(trees: Sequence[ast.expr], names: Mapping[str, Any]) -> list[str]:
    used = {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return sorted(used - names.keys() - CONSTANTS.keys() - FUNCTIONS.keys())


def _tidy(value: float) -> Fraction | float:
    """The simple fraction that the value is but for rounding, if there is one."""
    near = Fraction(value).limit_denominator(999)
    return near if abs(near - value) <= 1e-11 * abs(value) else value


def _roots(polynomial: Polynomial) -> list[Any]:
    """A repeated root comes out as a small ring of complex ones, whose centre is the root."""
    if polynomial.coef[0] == 0:
        return sorted({Fraction(0), *_roots(Polynomial(polynomial.coef[1:]))})
    size = Polynomial(np.abs(polynomial.coef))

    def is_root(x: complex) -> bool:
        return bool(abs(polynomial(x)) <= 1e-13 * size(abs(x)))

    rings: list[list[complex]] = []
    for root in np.asarray(polynomial.roots(), complex).tolist():
        ring = next(
            (ring for ring in rings if all(is_root(root + (ring[0] - root) * t) for t in (0.3, 0.5, 0.7))), None
        )
        if ring is None:
            rings.append([root])
        else:
            ring.append(root)
    centres = (complex(np.mean(ring)) for ring in rings)
    return sorted(_tidy(centre.real) for centre in centres if abs(centre.imag) <= 1e-9 * abs(centre))


def _scan(function: Callable[[float], Any]) -> list[Any]:
    def at(x: float) -> float:
        try:
            return float(function(x))
        except (ExactError, TypeError):
            return math.nan

    samples = [(x, at(x)) for x in (step / 20 for step in range(-20 * SCAN, 20 * SCAN + 1))]
    if all(math.isnan(y) for _, y in samples):
        function(1.0)  # raises the reason
    found: list[Any] = []
    for (low, y_low), (high, y_high) in itertools.pairwise(samples):
        if y_low == 0:
            found.append(_tidy(low))
        elif y_low * y_high < 0:
            for _ in range(60):
                middle = (low + high) / 2
                low, high = (middle, high) if at(middle) * y_low > 0 else (low, middle)
            if abs(at(low)) < 1e-6 * max(abs(y_low), abs(y_high)):  # not a pole
                found.append(_tidy(low))
        if len(found) > _MOST_SOLUTIONS:
            raise ExactError("it has too many solutions; use asin, acos or atan for one of them")
    if not found:
        raise ExactError(f"no solution was found between -{SCAN} and {SCAN}; rearrange it")
    return found


def _linear_system(
    sides: Sequence[ast.expr], unknowns: Sequence[str], names: Mapping[str, Any]
) -> dict[str, list[Any]]:
    def at(point: Any) -> Any:
        given = {**names, **dict(zip(unknowns, map(float, point), strict=True))}
        return np.array([float(evaluate(side, given)) for side in sides])

    try:
        constant = at(np.zeros(len(unknowns)))
        matrix = np.array([at(unit) - constant for unit in np.eye(len(unknowns))]).T
        solution = np.linalg.solve(matrix, -constant)
        probes = (solution, np.linspace(1.7, 4.3, len(unknowns)), np.linspace(-2.9, -7.1, len(unknowns)))
        linear = all(np.allclose(at(probe), matrix @ probe + constant, atol=1e-6) for probe in probes)
    except (ValueError, TypeError):
        linear = False
    if not linear or np.linalg.cond(matrix) > 1e12:
        raise ExactError("several equations must be linear and have one solution; substitute to get one equation")
    solution[abs(solution) < 1e-13 * abs(solution).max()] = 0
    return {name: [_tidy(float(value))] for name, value in zip(unknowns, solution, strict=True)}
