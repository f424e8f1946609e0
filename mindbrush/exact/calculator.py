"""Named calculations, whose results fill the <<name>> marks in what the model wrote."""

import ast
import datetime
import re
from typing import Any

from .equations import SCAN_LIMIT, solve, unknowns_of
from .errors import ExactError
from .expressions import evaluate, parse
from .formatting import show

_MARK = re.compile(r"<<\s*(\w+)\s*>>")
_LARGEST_ORDINARY_NUMBER = 1e15


class Calculator:
    def __init__(self, today: datetime.date) -> None:
        self.values: dict[str, Any] = {"today": today}
        self._solution_texts: dict[str, str] = {}
        self._solution_counts: dict[str, int] = {}
        """For each unknown that was solved for, how many solutions it had."""

    def define(self, name: str, expression: str) -> str:
        """Compute, and return the working as a line. An unknown x with several solutions is kept as x1, x2, …"""
        tree = parse(expression)
        match tree:
            case ast.Call(func=ast.Name(id="solve"), args=equations):
                return f"{expression}: {self._solve(name, equations)}"
        self.values[name] = evaluate(tree, self.values)
        return f"{expression} = {show(self.values[name])}"

    def _solve(self, name: str, equations: list[ast.expr]) -> str:
        solutions, is_complete = solve(equations, self._known_values(equations))
        self._store(name, solutions)
        text = _describe(solutions)
        self._solution_texts[name] = text
        if is_complete:
            return text
        return f"{text} (searched from -{SCAN_LIMIT} to {SCAN_LIMIT})"

    def _known_values(self, equations: list[ast.expr]) -> dict[str, Any]:
        """Return the values that the equations may use.

        A letter that was solved for before is the unknown again, unless the equations have another.
        """
        if unknowns_of(equations, self.values):
            return self.values
        return {name: value for name, value in self.values.items() if name not in self._solution_counts}

    def _store(self, name: str, solutions: dict[str, list[Any]]) -> None:
        """Keep the solutions as x1, x2, … A single one is also kept as x and, if x is the only unknown, as `name`."""
        self.values.pop(name, None)  # With no single solution, an earlier result must not show under this name.
        for unknown, values in solutions.items():
            self._forget_solutions(unknown)
            self._solution_counts[unknown] = len(values)
            for number, value in enumerate(values, 1):
                self.values[f"{unknown}{number}"] = value
            if len(values) == 1:
                self.values[unknown] = values[0]
                if len(solutions) == 1:
                    self.values[name] = values[0]

    def _forget_solutions(self, unknown: str) -> None:
        self.values.pop(unknown, None)
        for number in range(1, self._solution_counts.get(unknown, 0) + 1):
            self.values.pop(f"{unknown}{number}", None)

    def fill(self, text: str) -> str:
        """Replace each <<name>> mark with its result."""
        return _MARK.sub(self._result_text, text)

    def _result_text(self, mark: re.Match[str]) -> str:
        name = mark[1]
        if name in self.values:
            return show(self.values[name])
        if name in self._solution_texts:
            return self._solution_texts[name]
        raise ExactError(f"{mark[0]} has no result")

    def numbers(self, text: str, count: int) -> list[float]:
        """Compute expressions between commas, such as the point "3, sqrt(2)"."""
        tree = self.parse(text)
        items = tree.elts if isinstance(tree, ast.Tuple | ast.List) else [tree]
        values = [evaluate(item, self.values) for item in items]
        if len(values) != count or not all(_is_ordinary_number(value) for value in values):
            raise ExactError(f'"{text}" must be {count} number(s) of ordinary size')
        return [float(value) for value in values]

    def parse(self, text: str) -> ast.expr:
        """Parse an expression, in which a <<name>> mark means the same as the bare name."""
        return parse(_MARK.sub(r"(\1)", text))


def _describe(solutions: dict[str, list[Any]]) -> str:
    """Return a text such as "x = 2 or x = 3" or "h = 23, r = 12"."""
    parts = []
    for unknown, values in solutions.items():
        parts.append(" or ".join(f"{unknown} = {show(value)}" for value in values))
    return ", ".join(parts) or "no real solution"


def _is_ordinary_number(value: Any) -> bool:
    if isinstance(value, datetime.date | datetime.timedelta):
        return False
    return bool(abs(value) <= _LARGEST_ORDINARY_NUMBER)
