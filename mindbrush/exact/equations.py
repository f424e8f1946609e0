"""Solving equations numerically, with a fixed amount of work."""

import ast
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial

from .errors import ExactError
from .expressions import evaluate
from .functions import CONSTANTS, FUNCTIONS

SCAN_LIMIT = 100
"""An equation that is not a polynomial is searched from minus this to plus this."""
_SAMPLES_PER_UNIT = 20
_BISECTION_STEPS = 60
_MOST_SOLUTIONS = 10
_MOST_UNKNOWNS = 6
_LARGEST_SIMPLE_DENOMINATOR = 999
_WORST_CONDITION_NUMBER = 1e12

# Each of these tolerances is relative to the size of the numbers that are compared.
_ZERO_TOLERANCE = 1e-13
_FRACTION_TOLERANCE = 1e-11
_IMAGINARY_TOLERANCE = 1e-9
_CROSSING_TOLERANCE = 1e-6

_LINEARITY_TOLERANCE = 1e-6  # This one is absolute.


def solve(equations: Sequence[ast.expr], names: Mapping[str, Any]) -> tuple[dict[str, list[Any]], bool]:
    """Return the real values of each unknown, and whether they are known to be all there are."""
    differences = _differences(equations)
    unknowns = unknowns_of(differences, names)
    if len(unknowns) != len(differences) or not 1 <= len(unknowns) <= _MOST_UNKNOWNS:
        raise ExactError(
            f"solve needs as many equations as unknowns, at most {_MOST_UNKNOWNS}; it has the unknowns {unknowns}"
        )
    if len(unknowns) > 1:
        return _solve_linear_system(differences, unknowns, names), True
    unknown = unknowns[0]

    def difference(x: Any) -> Any:
        return evaluate(differences[0], {**names, unknown: x})

    roots = _solve_as_polynomial(difference)
    if roots is not None:
        return {unknown: roots}, True
    return {unknown: _scan(difference)}, False


def unknowns_of(trees: Sequence[ast.expr], names: Mapping[str, Any]) -> list[str]:
    used: set[str] = set()
    for tree in trees:
        used.update(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
    return sorted(used - names.keys() - CONSTANTS.keys() - FUNCTIONS.keys())


def _differences(equations: Sequence[ast.expr]) -> list[ast.expr]:
    """Turn each `left = right` into `left - right`, which is zero at a solution."""
    differences: list[ast.expr] = []
    for equation in equations:
        match equation:
            case ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]):
                differences.append(ast.BinOp(left, ast.Sub(), right))
            case ast.Name():  # Models often name the unknown too, as in solve(2x = 6, x).
                pass
            case _:
                raise ExactError("solve takes equations, as in solve(2x + 1 = 7)")
    return differences


def _simplify(value: float) -> Fraction | float:
    """Return the simple fraction that differs from the value only by rounding, or else the value."""
    fraction = Fraction(value).limit_denominator(_LARGEST_SIMPLE_DENOMINATOR)
    if abs(fraction - value) <= _FRACTION_TOLERANCE * abs(value):
        return fraction
    return value


def _solve_as_polynomial(function: Callable[[Any], Any]) -> list[Any] | None:
    """Return the real roots, or None if the function is not a usable polynomial."""
    x = Polynomial([0.0, 1.0])
    with np.errstate(all="ignore"):
        try:
            result = function(x)
        except ExactError:
            return None
        if isinstance(result, Polynomial) and np.isfinite(result.coef).all() and result.coef.any():
            return _real_roots(result.trim())
    return None


def _real_roots(polynomial: Polynomial) -> list[Any]:
    if polynomial.coef[0] == 0:
        divided_by_x = Polynomial(polynomial.coef[1:])
        return sorted({Fraction(0), *_real_roots(divided_by_x)})
    centres = [complex(np.mean(cluster)) for cluster in _root_clusters(polynomial)]
    real_roots = [centre.real for centre in centres if abs(centre.imag) <= _IMAGINARY_TOLERANCE * abs(centre)]
    return sorted(_simplify(root) for root in real_roots)


def _root_clusters(polynomial: Polynomial) -> list[list[complex]]:
    """Group the roots that are really one.

    A repeated root is computed as a small cluster of complex ones, whose centre is the root.
    """
    clusters: list[list[complex]] = []
    for root in np.asarray(polynomial.roots(), complex).tolist():
        for cluster in clusters:
            if _is_zero_between(polynomial, root, cluster[0]):
                cluster.append(root)
                break
        else:
            clusters.append([root])
    return clusters


def _is_zero_between(polynomial: Polynomial, start: complex, end: complex) -> bool:
    """Say whether the polynomial is zero, but for rounding errors, at a few points between these two."""
    size_of_terms = Polynomial(np.abs(polynomial.coef))
    shares_of_the_way = (0.3, 0.5, 0.7)
    points = [start + (end - start) * share for share in shares_of_the_way]
    return all(abs(polynomial(x)) <= _ZERO_TOLERANCE * size_of_terms(abs(x)) for x in points)


def _scan(function: Callable[[float], Any]) -> list[Any]:
    """Find roots by sampling the function and looking for changes of sign."""

    def value_at(x: float) -> float:
        try:
            return float(function(x))
        except (ExactError, TypeError):
            return math.nan

    last_step = SCAN_LIMIT * _SAMPLES_PER_UNIT
    # The loop below checks the lower end of each pair for a zero, so one more sample is taken beyond the limit.
    steps = range(-last_step, last_step + 2)
    positions = [step / _SAMPLES_PER_UNIT for step in steps]
    samples = [(x, value_at(x)) for x in positions]
    if all(math.isnan(y) for _, y in samples):
        # `value_at` hid why every sample failed. A direct call, at any point, lets that error reach the caller.
        function(1.0)
    roots: list[Any] = []
    for (low, y_low), (high, y_high) in itertools.pairwise(samples):
        if y_low == 0:
            roots.append(_simplify(low))
        elif y_low * y_high < 0:  # The signs differ.
            crossing = _bisect(value_at, low, high)
            # The sign also changes at a pole, as that of 1/x does at 0.
            is_root = abs(value_at(crossing)) < _CROSSING_TOLERANCE * max(abs(y_low), abs(y_high))
            if is_root:
                roots.append(_simplify(crossing))
        if len(roots) > _MOST_SOLUTIONS:
            raise ExactError("it has too many solutions; use asin, acos or atan for one of them")
    if not roots:
        raise ExactError(f"no solution was found between -{SCAN_LIMIT} and {SCAN_LIMIT}; rearrange it")
    return roots


def _bisect(function: Callable[[float], float], low: float, high: float) -> float:
    """Return the place between low and high where the function changes its sign."""
    y_low = function(low)
    for _ in range(_BISECTION_STEPS):
        middle = (low + high) / 2
        has_sign_of_low = function(middle) * y_low > 0
        if has_sign_of_low:
            low = middle
        else:
            high = middle
    return low


def _solve_linear_system(
    differences: Sequence[ast.expr], unknowns: Sequence[str], names: Mapping[str, Any]
) -> dict[str, list[Any]]:
    def values_at(point: Any) -> Any:
        given = dict(names)
        given.update(zip(unknowns, map(float, point), strict=True))
        return np.array([float(evaluate(difference, given)) for difference in differences])

    count = len(unknowns)
    try:
        constants = values_at(np.zeros(count))
        columns = [values_at(unit_vector) - constants for unit_vector in np.eye(count)]
        matrix = np.array(columns).T
        solution = np.linalg.solve(matrix, -constants)
        # If the equations are linear, the matrix predicts them at the solution and at two arbitrary points.
        positive_point = np.linspace(1.7, 4.3, count)
        negative_point = np.linspace(-2.9, -7.1, count)
        probes = (solution, positive_point, negative_point)
        is_linear = all(
            np.allclose(values_at(probe), matrix @ probe + constants, atol=_LINEARITY_TOLERANCE) for probe in probes
        )
    except (ValueError, TypeError):
        is_linear = False
    if not is_linear or np.linalg.cond(matrix) > _WORST_CONDITION_NUMBER:
        raise ExactError("several equations must be linear and have one solution; substitute to get one equation")
    is_rounding_error = abs(solution) < _ZERO_TOLERANCE * abs(solution).max()
    solution[is_rounding_error] = 0
    return {name: [_simplify(float(value))] for name, value in zip(unknowns, solution, strict=True)}
