"""Tables as people save them: with any separator, and perhaps with a title above the header."""

import csv
import io
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .. import limits
from ..errors import InputError
from .records import LocatedValue

HeaderScorer = Callable[[list[str], str, bool], int]
"""It is given a line's cells, its separator, and whether the line is the first. Zero means that it is no header."""

_SEPARATORS = ",;\t|，"
_UNUSED_SEPARATOR = "\x1f"
_LINES_SEARCHED_FOR_HEADER = 30
_LONGEST_HEADER = 10_000


class _Header(NamedTuple):
    """A line that may be the header, as one separator splits it."""

    score: int
    lines_above: int
    column_count: int
    separator: str

    def rank(self) -> tuple[int, int, int, str]:
        """Prefer a high score, then an early line, then many columns. The separator only settles a tie."""
        return self.score, -self.lines_above, self.column_count, self.separator


def table_records(text: str, score_header: HeaderScorer, warn: Callable[[str], None]) -> Iterator[LocatedValue] | None:
    """Return each row as (header, cell) pairs, or None if there is no header.

    The header is the first line with the highest score.
    """
    candidates = _header_candidates(text, score_header)
    header = max(candidates, key=_Header.rank, default=None)
    if header is None or header.score == 0:
        return None
    has_title = header.lines_above != candidates[0].lines_above
    if has_title:
        warn(f"Line {header.lines_above + 1} is taken as the header, and what is above it as a title.")
    # With one column there is no separator, and a comma belongs to the text.
    separator = header.separator if header.column_count > 1 else _UNUSED_SEPARATOR
    return _records(text, header.lines_above, separator)


def _header_candidates(text: str, score_header: HeaderScorer) -> list[_Header]:
    """Return the first lines that have content, in order, each split at every possible separator."""
    lines = text.split("\n", _LINES_SEARCHED_FOR_HEADER)[:_LINES_SEARCHED_FOR_HEADER]
    candidates: list[_Header] = []
    for lines_above, line in enumerate(lines):
        is_blank = not line.strip(_SEPARATORS + " ")
        if is_blank or line.startswith("sep="):  # A line such as "sep=;" is a hint for Excel.
            continue
        is_first = not candidates
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[:_LONGEST_HEADER]], delimiter=separator, skipinitialspace=True))
            score = score_header(cells, separator, is_first)
            candidates.append(_Header(score, lines_above, len(cells), separator))
    return candidates


def _records(text: str, lines_above: int, separator: str) -> Iterator[LocatedValue]:
    header: list[str] = []
    for where, cells in _split_rows(text, lines_above, separator):
        if not header:
            header = cells
        # Columns without a name at the end of the header do not count.
        header_width = max(number for number, name in enumerate(header, 1) if name)
        extra_cells = [cell for cell in cells[header_width:] if cell]
        if extra_cells:
            raise InputError(
                f'{where}: "{extra_cells[0][:40]}" is under no header. '
                f'If it belongs to a text with "{separator}" in it, put that text in quotes.'
            )
        if any(cells) and cells != header:
            yield where, list(zip(header, cells, strict=False))


def _split_rows(text: str, lines_above: int, separator: str) -> Iterator[tuple[str, list[str]]]:
    """Yield where each row starts, and its cells. The first row is the header."""
    csv.field_size_limit(limits.LIST_BYTES)  # This holds for the whole process. csv has no limit per reader.
    lines = itertools.islice(io.StringIO(text), lines_above, None)
    trimmed_lines = (line.rstrip(" \n") + "\n" for line in lines)
    reader = csv.reader(trimmed_lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        where = f"line {lines_above + reader.line_num + 1}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            raise InputError(
                f'{where}: a quote is not closed, or text follows it. Put the whole cell in quotes, and write "" for '
                "each quote inside."
            ) from None
        yield where, [cell.strip() for cell in cells]
