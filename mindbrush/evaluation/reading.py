"""From a benchmark's files to its items."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import InputError
from ..reading.records import json_records, read_text
from .base import Benchmark, BenchmarkItem
from .raw_item import DataOptions, RawItem


def data_files(paths: Sequence[Path]) -> list[Path]:
    """Replace each folder by the JSON and JSON Lines files in it, and drop duplicates."""
    files: list[Path] = []
    for path in paths:
        if path.is_dir():
            files.extend(file for file in sorted(path.iterdir()) if _is_data_file(file))
        else:
            files.append(path)
    return list(dict.fromkeys(files))


def _is_data_file(file: Path) -> bool:
    return file.suffix.lower() in (".json", ".jsonl") and not file.name.startswith(".")


def read_items(benchmark: Benchmark, files: Sequence[Path], options: DataOptions) -> list[BenchmarkItem]:
    """Return all the items, or raise an error that names the file and the line."""
    items: list[BenchmarkItem] = []
    location_by_name: dict[str, str] = {}
    for file in files:
        text = read_text(file)
        picture_root = options.root or file.parent
        try:
            for where, item in _parse_items(benchmark, text, picture_root, options):
                name = item.row.name.casefold()
                if name in location_by_name:
                    raise InputError(f'{where}: the id "{item.row.id}" is also that of {location_by_name[name]}.')
                location_by_name[name] = f"{file.name}, {where}"
                items.append(item)
        except InputError as error:
            raise InputError(f"As {benchmark.title}, {file}, {error}") from None
    if not items:
        searched = ", ".join(str(file) for file in files) or "that folder"
        raise InputError(f"There is no {benchmark.title} item in {searched}.")
    return items


def _parse_items(
    benchmark: Benchmark, text: str, picture_root: Path, options: DataOptions
) -> Iterator[tuple[str, BenchmarkItem]]:
    """Yield pairs of a location in the file, such as "line 3", and the item that is there."""
    for number, (where, fields) in enumerate(json_records(text), 1):
        try:
            if not isinstance(fields, dict):
                raise InputError("an item must be a JSON object.")
            yield where, benchmark.read_item(RawItem(fields, number, picture_root, options))
        except InputError as error:
            raise InputError(f"{where}: {error}") from None


def first_of_each_category(items: Sequence[BenchmarkItem], limit: int) -> list[BenchmarkItem]:
    seen: Counter[str] = Counter()
    kept = []
    for item in items:
        seen[item.category] += 1
        if seen[item.category] <= limit:
            kept.append(item)
    return kept
