"""Where each item's picture is: in a folder that the user gave, or copied out of a batch under its official name."""

import io
from collections.abc import Sequence
from pathlib import Path

from ..batch.folder import BatchFolder
from ..errors import InputError
from ..output.files import write_atomic, writing
from ..pictures import SUFFIXES, decode, read_file
from .base import BenchmarkItem

PictureOrError = Path | str
"""The path of an item's picture, or a message that says why there is none."""

_JPEG_QUALITY = 95


def find_pictures(folder: Path, items: Sequence[BenchmarkItem]) -> list[PictureOrError]:
    """Find each picture under its official name, or else as the only one of that name, with any suffix and depth."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    paths_by_stem: dict[str, list[Path]] = {}
    for path in sorted(folder.rglob("*")):
        is_report_thumbnail = path.parent.name == "verdicts"
        if path.suffix.lower() in SUFFIXES and not is_report_thumbnail:
            paths_by_stem.setdefault(path.stem.casefold(), []).append(path)

    def find(item: BenchmarkItem) -> PictureOrError:
        matches = paths_by_stem.get(item.row.name.casefold(), [])
        if not matches:
            return f"There is no {item.file}."
        if len(matches) == 1:
            return matches[0]
        if folder / item.file in matches:
            return folder / item.file
        return f"{len(matches)} files could be {item.file}."

    found = [find(item) for item in items]
    if not any(isinstance(path, Path) for path in found):
        raise InputError(f"{folder} has none of this benchmark's pictures. {found[0]}")
    return found


def export_pictures(batch: BatchFolder, items: Sequence[BenchmarkItem]) -> list[PictureOrError]:
    """Copy the batch's results to pictures/, where the benchmark's own scripts can read them too."""
    _remove_other_copies(batch, items)
    return [_export(batch, item) for item in items]


def _remove_other_copies(batch: BatchFolder, items: Sequence[BenchmarkItem]) -> None:
    """Delete the copies of items that are not part of this run, since they may be stale."""
    result_names = {path.name for path in batch.path.glob("results/*")}
    other_names = result_names - {item.row.name for item in items}
    for path in list(batch.path.glob("pictures/**/*")):
        if path.suffix in SUFFIXES and path.stem in other_names:
            with writing(path):
                path.unlink()


def _export(batch: BatchFolder, item: BenchmarkItem) -> PictureOrError:
    source = batch.result_path(item.row) / "picture.png"
    target = batch.path / "pictures" / item.file
    with writing(target):
        if not source.exists():
            target.unlink(missing_ok=True)  # It would be the copy of a result that is now in replaced/.
            return _why_not_drawn(batch, item)
    try:
        data = read_file(source)
        if target.suffix == ".jpg":
            data = _as_jpeg(data, source)
    except InputError as error:
        return str(error)
    with writing(target):
        if not target.exists() or target.read_bytes() != data:
            write_atomic(target, data)
    return target


def _why_not_drawn(batch: BatchFolder, item: BenchmarkItem) -> str:
    record = batch.record(item.row)
    if record and record.error:
        return record.error
    return "It was not drawn."


def _as_jpeg(data: bytes, source: Path) -> bytes:
    buffer = io.BytesIO()
    decode(data, str(source)).save(buffer, "JPEG", quality=_JPEG_QUALITY)
    return buffer.getvalue()
