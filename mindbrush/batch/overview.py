"""What a batch ends with: its counts, a table and a gallery, all read back from the results on disk."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence

from ..errors import OutputError
from ..output.files import write_atomic
from ..output.pages import render
from ..support.frozen import Frozen
from .folder import FORMAT_VERSION, BatchFolder, Record
from .rows import Row


class Summary(Frozen):
    """batch.json."""

    version: int = FORMAT_VERSION
    rows: int
    done: int
    kept: int
    """Of those done, how many an earlier run had finished."""
    failed: int
    waiting: int
    incomplete: int
    """Of those done, how many were made while a source or Verify's judge failed."""
    verdicts: dict[str, int]
    models: tuple[str, ...]
    stopped: str
    """Why the batch did not reach its end, if it did not."""

    @property
    def line(self) -> str:
        kept = f" ({self.kept:,} from an earlier run)" if self.kept else ""
        counts = f"{self.done:,} of {self.rows:,} done{kept}, {self.failed:,} failed"
        verdicts = ", ".join(f"{count:,} {verdict}" for verdict, count in self.verdicts.items())
        waiting = f", {self.waiting:,} not made" if self.waiting else ""
        parts = [f"{counts}{waiting}.", verdicts and f"Verify: {verdicts}.", incomplete_note(self.incomplete)]
        return " ".join(filter(None, parts))


def incomplete_note(count: int) -> str:
    remedy = "To redo such a row, delete its picture.png."
    return f"A source or Verify's judge failed during {count:,}; see their warnings. {remedy}" if count else ""


def write_overview(folder: BatchFolder, rows: Sequence[Row], kept: int, stopped: str) -> Summary:
    def results() -> Iterator[tuple[Row, Record | None]]:
        return ((row, folder.record(row)) for row in rows)

    counts, verdicts, models = Counter[str](), Counter[str](), dict[str, None]()
    for _, record in results():
        counts[_status(record)] += 1
        counts["incomplete"] += bool(record and record.incomplete)
        verdicts.update([record.verdict] if record and record.verdict else [])
        models |= dict.fromkeys(record.models if record else ())
    summary = Summary(
        rows=len(rows),
        kept=kept,
        done=counts["done"],
        failed=counts["failed"],
        waiting=counts["waiting"],
        incomplete=counts["incomplete"],
        verdicts=verdicts,
        models=tuple(models),
        stopped=stopped,
    )
    try:
        write_atomic(folder.path / "batch.json", summary.model_dump_json(indent=2).encode())
        page = render("gallery.html", title=folder.path.resolve().name, summary=summary, results=results())
        write_atomic(folder.path / "index.html", page)
        write_atomic(folder.path / "summary.csv", _table(results()))
    except OutputError as error:
        return summary.replace(stopped=stopped or str(error))
    return summary


def _status(record: Record | None) -> str:
    return "waiting" if record is None else "failed" if record.error else "done"


def _table(results: Iterator[tuple[Row, Record | None]]) -> Iterator[str]:
    yield "\ufeffid,status,prompt,picture,seed,verdict,error,warnings\r\n"  # with the mark, Excel reads it as UTF-8
    for row, record in results:
        cells = [row.id, _status(record), row.request]
        if record:
            picture = f"results/{row.name}/picture.png" if "picture.png" in record.files else ""
            cells += [picture, str(record.seed), record.verdict, record.error, " ".join(record.warnings)]
        line = io.StringIO()
        # All in quotes, for a spreadsheet that splits at semicolons.
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(map(_no_formula, cells))
        yield line.getvalue()


def _no_formula(cell: str) -> str:
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell
