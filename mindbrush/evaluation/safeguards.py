"""What is checked before an evaluation spends anything."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ..errors import InputError
from ..settings import Settings
from .base import BenchmarkItem


def check_pictures(items: Sequence[BenchmarkItem], warn: Callable[[str], None]) -> None:
    """Check the benchmark's own pictures. An item that lacks one gets no score; if all do, the folder is wrong."""
    _check_files_exist(items, warn)
    leaking = [item for item in items if item.pictures.get("TRUTH") in item.row.pictures]
    if leaking:
        warn(f"The ground truth is also the input picture of {len(leaking):,} items, such as {leaking[0].row.id}.")


def _check_files_exist(items: Sequence[BenchmarkItem], warn: Callable[[str], None]) -> None:
    paths: list[Path] = []
    for item in items:
        paths.extend(item.row.pictures)
        paths.extend(item.pictures.values())
    paths = list(dict.fromkeys(paths))
    missing = [path for path in paths if not os.path.isfile(path)]
    if not missing:
        return
    message = f"{len(missing):,} of the benchmark's {len(paths):,} pictures are not there, such as {missing[0]}."
    if len(missing) == len(paths):
        raise InputError(f"{message} Download them, or name their folder with --data-root.")
    warn(f"{message} Their items will have no score.")


def check_library(items: Sequence[BenchmarkItem], paths: Sequence[Path], settings: Settings) -> None:
    """Raise InputError if search could find the answers: the data, the ground truth or earlier verdicts."""
    if "library" not in settings.sources:
        return
    truths = [item.pictures["TRUTH"] for item in items if "TRUTH" in item.pictures]
    existing_truths = [path for path in truths if os.path.isfile(path)]
    for folder in settings.library:
        for path in (*paths, *existing_truths):
            if path.resolve().is_relative_to(folder.resolve()):
                raise InputError(
                    f"{path} is in the library {folder}, where search would find what is meant for the judge. Move it."
                )
