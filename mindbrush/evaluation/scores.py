"""From each picture's marks to a benchmark's table."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from ..support.frozen import Frozen
from .base import Benchmark
from .intervals import Estimate, mean_of, weighted
from .judge import Mark

Status = Literal["scored", "judge_error", "missing"]


class Judged(Frozen):
    """What became of one item."""

    id: str
    category: str
    request: str
    status: Status
    score: float | None = None
    marks: tuple[Mark, ...] = ()
    error: str = ""
    picture: str = ""
    thumbnail: str = ""
    """Both are named from the report's folder, if they lie in it."""


class Line(Frozen):
    """A row of the table. The score and its interval are of the scored pictures alone; None if there are none."""

    name: str
    score: float | None
    low: float | None
    high: float | None
    scored: int
    judge_errors: int
    missing: int


class Table(Frozen):
    categories: tuple[Line, ...]
    groups: tuple[Line, ...]
    overall: Line
    errors_as_failures: float | None
    """The overall score with judge errors at 0, and missing pictures left out."""
    unscored_as_failures: float | None
    """The overall score with both at 0."""
    left_out: tuple[str, ...]
    """Categories with no scored picture, which the overall score therefore lacks."""
    dimensions: dict[str, float]
    """The mean of each, in percent of its scale."""


def tabulate(benchmark: Benchmark, results: Sequence[Judged]) -> Table:
    present = dict.fromkeys(result.category for result in results)
    names = [name for name in benchmark.weights if name in present] or sorted(present, key=_leading_number)

    def line(name: str, members: Sequence[str]) -> Line:
        own = [result for result in results if result.category in members]
        count = Counter(result.status for result in own)
        score, low, high = _estimate(benchmark, own, "scored") or (None, None, None)
        counts = {"scored": count["scored"], "judge_errors": count["judge_error"], "missing": count["missing"]}
        return Line(name=name, score=score, low=low, high=high, **counts)

    def overall(*counted: Status) -> float | None:
        return estimate.value if (estimate := _estimate(benchmark, results, *counted)) else None

    scored = {result.category for result in results if result.status == "scored"}
    shares = {
        name: [mark.share for result in results for mark in result.marks if mark.name == name]
        for name in benchmark.dimensions
    }
    return Table(
        categories=tuple(line(name, [name]) for name in names),
        groups=tuple(line(name, members) for name, members in benchmark.groups(names).items()),
        overall=line("Overall", names),
        errors_as_failures=overall("scored", "judge_error"),
        unscored_as_failures=overall("scored", "judge_error", "missing"),
        left_out=tuple(name for name in benchmark.weights or names if name not in scored),
        dimensions={name: 100 * statistics.fmean(values) for name, values in shares.items() if values},
    )


def _estimate(benchmark: Benchmark, results: Sequence[Judged], *counted: Status) -> Estimate | None:
    by_category: dict[str, list[float]] = {}
    for result in results:
        if result.status in counted:
            by_category.setdefault(result.category if benchmark.weights else "", []).append(result.score or 0)
    parts = [(benchmark.weights.get(name, 1), mean_of(scores, benchmark.top)) for name, scores in by_category.items()]
    return weighted(parts) if parts else None


def _leading_number(name: str) -> int:
    return int(found[0]) if (found := re.match(r"\d{1,9}", name)) else 0
