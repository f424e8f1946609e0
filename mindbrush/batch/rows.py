"""The requests of a batch, from text, CSV, JSON Lines or JSON."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..output.files import safe_name, slug
from ..reading.records import Record, cell_text, json_records, plain_key, read_text, table_records
from ..state import Role
from ..support.text import digest, fold, shorten

_FIELDS = {
    "request": re.compile("(prompt|request|instruction)s?|提示词|需求"),
    "id": re.compile("(prompt|request|row)?id|编号"),
    "picture": re.compile(r"(input|reference)?(picture|image)s?(path|file)?\d*|图片\d*"),
    "seed": re.compile("seed|种子"),
}
_BLANK = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")


@dataclass(frozen=True, slots=True)
class Row:
    id: str
    request: str
    pictures: tuple[Path, ...] = ()
    seed: int | None = None
    role: Role | None = None
    """Of its pictures. None leaves it to the Intent Analyzer."""

    @property
    def name(self) -> str:
        """Of its folder."""
        return safe_name(self.id)


def read_rows(path: Path, warn: Callable[[str], None]) -> list[Row]:
    """Pictures are named from the file's folder. A fault names its line, and nothing is returned."""
    text = read_text(path, warn)
    try:
        rows = list(_with_ids(_rows(_records(text, path.suffix.lower(), warn), path.parent, warn)))
    except InputError as error:
        raise InputError(f"{path}, {error}") from None
    if not rows:
        raise InputError(f"{path} holds no request.")
    return rows


def _field(key: str) -> str:
    return next((name for name, pattern in _FIELDS.items() if pattern.fullmatch(plain_key(key))), "")


def _merit_in_table(cells: list[str], *_: object) -> int:
    """More known columns win. "Prompts" is rather a title, and "prompt" a column."""
    fields = set(map(_field, cells)) - {""}
    singular = any(_field(cell) == "request" and not plain_key(cell).endswith("s") for cell in cells)
    return 2 * len(fields) + singular if "request" in fields else 0


def _merit_in_text(cells: list[str], separator: str, first: bool) -> int:
    """Any line of a text may be a request with commas, so only a plain header counts."""
    known = sum(bool(_field(cell)) for cell in cells)
    tabs = separator == "\t" and len(cells) > 1
    short = all(len(cell.split()) <= 2 for cell in cells)
    plain = known == len(cells) if known < 2 else short
    return _merit_in_table(cells) if tabs or (first and plain) or known == len(cells) > 1 else 0


def _records(text: str, suffix: str, warn: Callable[[str], None]) -> Iterable[Record]:
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(\[\s*)?\{\s*"|\s*\[\s*"[^\n]*"\s*[,\]]', text):
        return (item for where, value in json_records(text) for item in _unwrapped(where, value))
    is_table = suffix in (".csv", ".tsv", ".tab")
    table = table_records(text, _merit_in_table if is_table else _merit_in_text, warn)
    if is_table and table is None and text.strip():
        raise InputError(
            f'line 1: no header names a "prompt" column; the file starts with "{shorten(text[:200], 60)}". '
            "Add one, or save the file as .txt if each line is a request."
        )
    lines = ((f"line {number}", line) for number, line in enumerate(text.split("\n"), 1))
    return lines if table is None else table


def _unwrapped(where: str, value: Any) -> Iterator[Record]:
    """An object may be one request, or hold the list of them."""
    fields = value if isinstance(value, dict) else {}
    named = [key for key in fields if _field(key) == "request"]
    lists = [
        items
        for key, items in fields.items()
        if isinstance(items, list) and (key in named if named else any(isinstance(item, dict) for item in items))
    ]
    if len(lists) != 1:
        yield from _record(where, value)
    elif beside := [key for key in fields if _field(key) in ("picture", "seed")]:
        raise InputError(f'{where}: "{beside[0]}" stands beside the list of requests. Put it into each request.')
    else:
        for number, item in enumerate(lists[0], 1):
            yield from _record(f"{where}, item {number}", item)


def _record(where: str, value: Any) -> Iterator[Record]:
    if isinstance(value, dict) and value and not any(_field(key) == "request" for key in value):
        raise InputError(f'{where}: there is no "prompt". The keys are: {shorten(", ".join(value), 200)}.')
    if not isinstance(value, dict | str | None):
        raise InputError(f'{where}: a request must be a text, or an object with a "prompt".')
    yield where, list(value.items()) if isinstance(value, dict) else value or ""


def _rows(records: Iterable[Record], folder: Path, warn: Callable[[str], None]) -> Iterator[tuple[str, Row]]:
    unused: dict[str, None] = {}
    skipped = []
    for where, record in records:
        pairs = [("prompt", record)] if isinstance(record, str) else record
        pairs = [(key, value) for key, value in pairs if value is not None and str(value).strip()]
        unused |= {key: None for key, _ in pairs if key and not _field(key)}
        try:
            row = _row(pairs, folder)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        if row.request:
            yield where, row
        elif pairs:
            skipped.append(where)
    if unused:
        warn(f"Only the prompt, id, picture and seed are read, not: {shorten(', '.join(unused), 200)}.")
    if skipped:
        warn(f"Skipped for having no prompt: {shorten(', '.join(skipped), 200)}.")


def _row(pairs: list[tuple[str, Any]], folder: Path) -> Row:
    def one(field: str) -> str:
        found = [(key, value) for key, value in pairs if _field(key) == field]
        if len(found) > 1:
            raise InputError(f'both "{found[0][0]}" and "{found[1][0]}" could be the {field}. Rename one.')
        return cell_text(*found[0]) if found else ""

    names = [
        cell_text(key, item)
        for key, value in sorted(pairs, key=lambda pair: re.sub(r"\D", "", pair[0]).zfill(9))
        if _field(key) == "picture"
        for item in (value if isinstance(value, list) else [value])
    ]
    pictures = tuple(picture_path(folder, name) for name in names if name.lower() not in _BLANK)
    return Row(one("id"), one("request"), pictures, _seed(one("seed")))


def picture_path(folder: Path, name: str) -> Path:
    """Windows writes a path with backslashes, and copies it with quotes."""
    return folder / Path(name.strip('"').replace("\\", "/"))


def _seed(text: str) -> int | None:
    digits = fold(text).lstrip("'+")
    if digits in (*_BLANK, "-1", "random"):
        return None
    if re.fullmatch(r"\d{1,3}[.,]000", digits):
        raise InputError(f'the seed "{text}" could be {digits[:-4]} or {digits[:-4]}000. Write it with digits alone.')
    if re.fullmatch(r"\d{1,3}([ ,.'’]\d{3})+", digits):
        digits = re.sub(r"\D", "", digits)
    whole = re.fullmatch(r"(\d{1,20})([.,]0+)?", digits)
    if not whole or int(whole[1]) >= 2**64:
        hint = " A spreadsheet has rounded it: format the column as text." if "e+" in digits else ""
        raise InputError(f'the seed "{shorten(text, 40)}" is not a whole number from 0 to 2^64 - 1.{hint}')
    return int(whole[1])


def _with_ids(rows: Iterable[tuple[str, Row]]) -> Iterator[Row]:
    """A row without an id is named by what it says, so that adding or moving rows changes no other."""
    repeats: Counter[str] = Counter()
    places: dict[str, str] = {}
    for where, row in rows:
        if not row.id:
            mark = digest(row.request, str(row.seed), *(picture.name for picture in row.pictures))
            repeats[mark] += 1
            name = f"{slug(row.request)}-{mark}".lstrip("-")
            row = replace(row, id=name if repeats[mark] == 1 else f"{name}-{repeats[mark]}")
        # Windows and macOS take names that differ in case alone for the same folder.
        if (name := row.name.casefold()) in places:
            raise InputError(f'{where}: the id "{row.id}" is also that of {places[name]}. Each needs its own.')
        places[name] = where
        yield row
