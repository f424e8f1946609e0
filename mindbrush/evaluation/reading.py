"""From a benchmark's files to its items."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import InputError
from ..reading.records import json_records, read_text
from .base import Benchmark, Item
from .entries import DataOptions, RawItem


def data_files(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for the JSON and JSON Lines files in it."""
    files = [
        file
        for path in paths
        for file in (sorted(path.iterdir()) if path.is_dir() else [path])
        if file == path or (file.suffix.lower() in (".json", ".jsonl") and not file.name.startswith("."))
    ]
    return list(dict.fromkeys(files))


def read_items(benchmark: Benchmark, files: Sequence[Path], layout: DataOptions) -> list[Item]:
    """All of them, or an error that names the file and the line."""
    items: list[Item] = []
    places: dict[str, str] = {}
    for file in files:
        text = read_text(file)
        try:
            for where, item in _items(benchmark, text, layout.root or file.parent, layout):
                if (name := item.row.name.casefold()) in places:
                    raise InputError(f'{where}: the id "{item.row.id}" is also that of {places[name]}.')
                places[name] = f"{file.name}, {where}"
                items.append(item)
        except InputError as error:
            raise InputError(f"As {benchmark.title}, {file}, {error}") from None
    if not items:
        raise InputError(f"There is no {benchmark.title} item in {', '.join(map(str, files)) or 'that folder'}.")
    return items


def _items(benchmark: Benchmark, text: str, folder: Path, layout: DataOptions) -> Iterator[tuple[str, Item]]:
    for number, (where, fields) in enumerate(json_records(text), 1):
        try:
            if not isinstance(fields, dict):
                raise InputError("an item must be a JSON object.")
            yield where, benchmark.item(RawItem(fields, number, folder, layout))
        except InputError as error:
            raise InputError(f"{where}: {error}") from None


def first_of_each_category(items: Sequence[Item], most: int) -> list[Item]:
    seen: Counter[str] = Counter()
    kept = []
    for item in items:
        seen[item.category] += 1
        if seen[item.category] <= most:
            kept.append(item)
    return kept
