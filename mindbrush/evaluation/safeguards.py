"""What is checked before an evaluation spends anything."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ..errors import InputError
from ..settings import Settings
from .base import Item


def check_pictures(items: Sequence[Item], warn: Callable[[str], None]) -> None:
    """Of the benchmark itself. An item that lacks one is counted apart; if all are lacking, the folder is wrong."""
    named = dict.fromkeys(path for item in items for path in (*item.row.pictures, *item.pictures.values()))
    if absent := [path for path in named if not os.path.isfile(path)]:
        message = f"{len(absent):,} of the benchmark's {len(named):,} pictures are not there, such as {absent[0]}."
        if len(absent) == len(named):
            raise InputError(f"{message} Download them, or name their folder with --data-root.")
        warn(f"{message} Their items will have no score.")
    if shared := [item for item in items if item.pictures.get("TRUTH") in item.row.pictures]:
        warn(f"The ground truth is also the input picture of {len(shared):,} items, such as {shared[0].row.id}.")


def check_library(items: Sequence[Item], paths: Sequence[Path], settings: Settings) -> None:
    """Search must not be able to find the answers, be they in the data, the ground truth or earlier verdicts."""
    truths = [item.pictures["TRUTH"] for item in items if "TRUTH" in item.pictures]
    for folder in settings.library if "library" in settings.sources else ():
        for path in (*paths, *filter(os.path.isfile, truths)):
            if path.resolve().is_relative_to(folder.resolve()):
                raise InputError(
                    f"{path} is in the library {folder}, where search would find what is meant for the judge. Move it."
                )
