"""Where each item's picture is: in a folder that the user gave, or copied out of a batch under its official name."""

import io
from collections.abc import Sequence
from pathlib import Path

from ..batch.folder import BatchFolder
from ..errors import InputError
from ..output.files import write_atomic, writing
from ..pictures import SUFFIXES, decode, read_file
from .base import Item

Found = list[Path | str]
"""For each item, its picture or why there is none."""


def given(folder: Path, items: Sequence[Item]) -> Found:
    """Under the official name, or else the only picture of that name with any ending and in any sub-folder."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    by_name: dict[str, list[Path]] = {}
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in SUFFIXES and path.parent.name != "verdicts":  # a report's thumbnails
            by_name.setdefault(path.stem.casefold(), []).append(path)

    def find(item: Item) -> Path | str:
        alike = by_name.get(item.row.name.casefold(), [])
        if (folder / item.file) in alike or len(alike) == 1:
            return folder / item.file if len(alike) > 1 else alike[0]
        return f"{len(alike)} files could be {item.file}." if alike else f"There is no {item.file}."

    found = [find(item) for item in items]
    if not any(isinstance(path, Path) for path in found):
        raise InputError(f"{folder} has none of this benchmark's pictures. {found[0]}")
    return found


def exported(batch: BatchFolder, items: Sequence[Item]) -> Found:
    """In pictures/, for the benchmark's own scripts too. Copies of other items are taken out, as they may be stale."""
    others = {path.name for path in batch.path.glob("results/*")} - {item.row.name for item in items}
    for path in list(batch.path.glob("pictures/**/*")):
        if path.suffix in SUFFIXES and path.stem in others:
            with writing(path):
                path.unlink()
    return [_export(batch, item) for item in items]


def _export(batch: BatchFolder, item: Item) -> Path | str:
    source, target = batch.of(item.row) / "picture.png", batch.path / "pictures" / item.file
    with writing(target):
        if not source.exists():
            target.unlink(missing_ok=True)  # a copy of a result that is now in replaced/
            return (record.error if (record := batch.record(item.row)) else "") or "It was not drawn."
    try:
        data = read_file(source)
        if target.suffix == ".jpg":
            decode(data, str(source)).save(buffer := io.BytesIO(), "JPEG", quality=95)
            data = buffer.getvalue()
    except InputError as error:
        return str(error)
    with writing(target):
        if not target.exists() or target.read_bytes() != data:
            write_atomic(target, data)
    return target
