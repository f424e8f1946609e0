"""Named calculations, whose results fill the <<name>> marks in what the model wrote."""

import ast
import datetime
import re
from typing import Any

from .equations import SCAN, solve, unknowns_of
from .expressions import ExactError, evaluate, parse, show

_MARK = re.compile(r"<<\s*(\w+)\s*>>")


class Calculator:
    def __init__(self, today: datetime.date) -> None:
        self.values: dict[str, Any] = {"today": today}
        self._shown: dict[str, str] = {}
        self._solved: set[str] = set()

    def define(self, name: str, expression: str) -> str:
        """Compute, and return the working as a line. An unknown x with several solutions is kept as x1, x2, …"""
        match tree := parse(expression):
            case ast.Call(func=ast.Name(id="solve"), args=equations):
                return f"{expression}: {self._solve(name, equations)}"
        self.values[name] = evaluate(tree, self.values)
        return f"{expression} = {show(self.values[name])}"

    def _solve(self, name: str, equations: list[ast.expr]) -> str:
        # A letter that was solved for before is the unknown again, unless the equation has another.
        again = set() if unknowns_of(equations, self.values) else self._solved
        solutions, complete = solve(equations, {key: value for key, value in self.values.items() if key not in again})
        self._solved.update(solutions)
        for unknown, values in solutions.items():
            self.values.pop(unknown, None)
            self.values |= {f"{unknown}{number}": value for number, value in enumerate(values, 1)}
            if len(values) == 1:
                self.values |= dict.fromkeys([unknown, name] if len(solutions) == 1 else [unknown], values[0])
        each = (" or ".join(f"{unknown} = {show(value)}" for value in values) for unknown, values in solutions.items())
        self._shown[name] = ", ".join(each) or "no real solution"
        return self._shown[name] + ("" if complete else f" (searched from -{SCAN} to {SCAN})")

    def fill(self, text: str) -> str:
        def result(mark: re.Match[str]) -> str:
            if mark[1] not in self.values and mark[1] not in self._shown:
                raise ExactError(f"{mark[0]} has no result")
            return show(self.values[mark[1]]) if mark[1] in self.values else self._shown[mark[1]]

        return _MARK.sub(result, text)

    def numbers(self, text: str, count: int) -> list[float]:
        """Expressions between commas, such as the point "3, sqrt(2)"."""
        tree = self.parse(text)
        values = [
            evaluate(item, self.values) for item in (tree.elts if isinstance(tree, ast.Tuple | ast.List) else [tree])
        ]
        if len(values) != count or any(
            isinstance(value, datetime.date | datetime.timedelta) or abs(value) > 1e15 for value in values
        ):
            raise ExactError(f'"{text}" must be {count} number(s) of ordinary size')
        return list(map(float, values))

    def parse(self, text: str) -> ast.expr:
        """Inside an expression, a mark is just the name."""
        return parse(_MARK.sub(r"(\1)", text))
