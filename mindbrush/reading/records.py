"""Lists of records as people save them: JSON, JSON Lines, and tables with any separator."""

import csv
import io
import itertools
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .. import limits
from ..errors import InputError
from ..support.log import log
from ..support.text import fold
from .encoding import decode_text

Record = tuple[str, Any]
"""Where it stands, such as "line 3", and its value."""

_SEPARATORS = ",;\t|，"
_LINES_ABOVE = 30  # that a title and notes may take above the header
_SPACE = re.compile(r"\s*")


def read_text(path: Path, warn: Callable[[str], None] = log.warning) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limits.LIST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limits.LIST_BYTES:
        raise InputError(f"{path} is over the limit of {limits.LIST_BYTES // 10**6} MB. Split it.")
    text = decode_text(data).rstrip("\x1a\x00")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"%PDF", b"\x89PNG")) or "\x00" in text:
        raise InputError(f"{path} is not plain text. Save a spreadsheet as CSV, and a document as text.")
    sample = re.search(r"[^\x00-\x7f\ufeff].{0,20}", text)
    if sample and b"\0" not in data and sample[0].encode() not in data:
        warn(f'{path} is not UTF-8, so its encoding was guessed. If "{sample[0].strip()}" is wrong, save it as UTF-8.')
    return re.sub(r"\r\n?", "\n", text).replace("\ufeff", "")  # joined files have a mark at each seam


def plain_key(key: object) -> str:
    """A header or a key, without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", fold(str(key)))


def cell_text(key: str, value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f'"{key}" must be a text or a number.')
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:  # as pandas writes whole numbers
        value = int(value)
    return str(value).strip().encode("utf-8", "replace").decode()


def json_records(text: str) -> Iterator[Record]:
    """The items of an array, or values that follow one another, as in JSON Lines."""
    decoder, position, line, counted = json.JSONDecoder(strict=False), 0, 1, 0
    in_array = False
    while (position := _skip(text, position)) < len(text):
        line, counted = line + text.count("\n", counted, position), position
        if text[position] in ("]," if in_array else "[,"):
            in_array = in_array if text[position] == "," else not in_array
            position += 1
            continue
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            hint = " Write Windows paths with / or \\\\." if "escape" in error.msg else ""
            start = f", in the item that starts on line {line}" if error.lineno != line else ""
            raise InputError(f"line {error.lineno}: this is not valid JSON ({error.msg}){start}.{hint}") from None
        except (RecursionError, ValueError):
            raise InputError(f"line {line}: this is nested too deeply, or a number is too long.") from None
        yield f"line {line}", value
    if in_array:
        raise InputError(f"line {line}: the file ends before its list does. It may have been cut off.")


def _skip(text: str, position: int) -> int:
    found = _SPACE.match(text, position)
    return found.end() if found else position


def table_records(
    text: str, merit: Callable[[list[str], str, bool], int], warn: Callable[[str], None]
) -> Iterator[Record] | None:
    """Each row as (header, cell) pairs; None if there is no header.

    The header is the first row of the most `merit`, which is given its cells, its separator, and whether it is first.
    """
    lines = text.split("\n", _LINES_ABOVE)[:_LINES_ABOVE]
    filled = [number for number, line in enumerate(lines) if line.strip(_SEPARATORS + " ") and line[:4] != "sep="]
    headers = [
        (merit(cells, separator, number == filled[0]), -number, len(cells), separator)
        for number in filled
        for separator in _SEPARATORS
        for cells in csv.reader([lines[number][:10_000]], delimiter=separator, skipinitialspace=True)
    ]
    best, above, width, separator = max(headers, default=(0, 0, 0, ""))
    if not best:
        return None
    if -above != filled[0]:
        warn(f"Line {1 - above} is taken as the header, and what stands above it as a title.")
    # With one column there is no separator, and a comma belongs to the text.
    return _rows(text, -above, separator if width > 1 else "\x1f")


def _rows(text: str, above: int, separator: str) -> Iterator[Record]:
    csv.field_size_limit(limits.LIST_BYTES)
    lines = itertools.islice(io.StringIO(text), above, None)
    reader = csv.reader(
        (line.rstrip(" \n") + "\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    header: list[str] = []
    while True:
        where = f"line {above + reader.line_num + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            raise InputError(
                f'{where}: a quote is not closed, or text follows it. Put the whole cell in quotes, and write "" for '
                "each quote inside."
            ) from None
        header = header or cells
        named = max(index for index, name in enumerate(header, 1) if name)
        if any(cells[named:]):
            raise InputError(
                f'{where}: "{next(filter(None, cells[named:]))[:40]}" stands under no header. '
                f'If it belongs to a text with "{separator}" in it, put that text in quotes.'
            )
        if any(cells) and cells != header:
            yield where, list(zip(header, cells, strict=False))
