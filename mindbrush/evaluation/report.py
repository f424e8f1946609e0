"""An evaluation's result, as JSON, as a page and as text."""

from collections.abc import Iterator
from pathlib import Path

from ..batch.overview import incomplete_note
from ..output.files import write_atomic
from ..output.pages import render
from ..support.frozen import Frozen
from .base import Benchmark
from .scores import Judged, Line, Table

FORMAT_VERSION = 1


class Standing(Frozen):
    name: str
    models: tuple[str, ...]
    """Those that thought and drew."""
    incomplete: int
    """How many were made while a source or Verify's judge failed."""
    table: Table
    items: tuple[Judged, ...]

    @property
    def lines(self) -> tuple[Line, ...]:
        return *self.table.categories, *self.table.groups, self.table.overall

    @property
    def remarks(self) -> Iterator[str]:
        table = self.table
        if table.dimensions:
            yield f"Dimensions: {', '.join(f'{name} {share:.1f}%' for name, share in table.dimensions.items())}."
        if table.left_out:
            yield f"The overall score lacks these categories: {', '.join(table.left_out)}."
        if table.overall.judge_errors:
            yield f"With judge errors counted as failures, it is {figure(table.errors_as_failures)}."
        if table.overall.missing:
            yield f"With every unscored item counted as a failure, it is {figure(table.unscored_as_failures)}."
        if self.incomplete:
            yield incomplete_note(self.incomplete)
        for status, name in (("judge_error", "judge error"), ("missing", "missing picture")):
            if first := next((item for item in self.items if item.status == status), None):
                yield f"First {name}, {first.id}: {first.error}"


class Report(Frozen):
    """eval.json."""

    version: int = FORMAT_VERSION
    benchmark: str
    title: str
    metric: str
    top: float
    judge: str
    notice: str
    runs: tuple[Standing, ...]

    @property
    def is_complete(self) -> bool:
        return all(item.status == "scored" for run in self.runs for item in run.items)


def notice(benchmark: Benchmark, judge: str, small: bool) -> str:
    official = f", {benchmark.official_judge}," if benchmark.official_judge else ""
    weak = " It is a very small model, so its marks are weak evidence." if small else ""
    return (
        f"The judge is {judge}, with this pack's own wording.{weak} Only the official judge{official} with the "
        "benchmark's own script gives scores that are comparable with published ones."
    )


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def write_report(report: Report, out: Path) -> None:
    write_atomic(out / "eval.json", report.model_dump_json(indent=2).encode())
    write_atomic(out / "report.html", render("scores.html", title=report.title, report=report, figure=figure))


def as_text(report: Report) -> str:
    parts = [f"{report.title}: {report.metric}"]
    for run in report.runs:
        width = max(len(line.name) for line in run.lines)
        rows = [f"{'':{width}}  Score    95% interval  Scored  Judge errors  Missing"]
        for line in run.lines:
            interval = "-" if line.score is None else f"{figure(line.low)} to {figure(line.high)}"
            counts = f"{line.scored:8}{line.judge_errors:14}{line.missing:9}"
            rows.append(f"{line.name:{width}}{figure(line.score):>7}{interval:>16}{counts}")
        parts.append("\n".join([run.name, *rows, *run.remarks]))
    if len(report.runs) > 1:
        overall = (f"{figure(run.table.overall.score):>7}  {run.name}" for run in report.runs)
        parts.append("\n".join(["Overall, side by side", *overall]))
    return "\n\n".join([*parts, report.notice])
